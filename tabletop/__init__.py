"""What every room shares: lengths, bases, tracks and throws. It knows no OpenCV."""
