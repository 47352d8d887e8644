"""The second web server, which speaks HTTPS and serves only the phones that are cameras."""
