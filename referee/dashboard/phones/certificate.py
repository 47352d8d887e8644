"""A browser lends its camera only to an HTTPS page, so the referee makes a certificate of its own."""

from __future__ import annotations

from datetime import datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from hardware.disk import changing, replace_file

_LIFE = timedelta(days=800)  # an iPhone refuses one of over 825
_NOTICE = timedelta(days=30)
_CLOCK_ERROR = timedelta(days=1)  # a phone's clock may be behind this computer's
_PEM = serialization.Encoding.PEM


def _made_for(address: str, now: datetime) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Table Referee")])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_ERROR)
        .not_valid_after(now + _LIFE)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)  # it vouches for no other
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + certificate.public_bytes(_PEM)


def _is_good(path: Path, address: str, now: datetime) -> bool:
    try:
        content = path.read_bytes()
        certificate, key = x509.load_pem_x509_certificate(content), serialization.load_pem_private_key(content, None)
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (OSError, ValueError, TypeError, x509.ExtensionNotFound):
        return False
    return (
        key.public_key() == certificate.public_key()
        and ip_address(address) in names.get_values_for_type(x509.IPAddress)
        and certificate.not_valid_before_utc <= now < certificate.not_valid_after_utc - _NOTICE
    )


def certificate_for(address: str, folder: Path, now: datetime) -> Path:
    """A file that holds it and its key. It is kept for as long as it will do, since each new one warns again."""
    path = folder / "camera-certificate.pem"
    with changing(folder):
        if not _is_good(path, address, now):
            replace_file(path, _made_for(address, now), private=True)
    return path
