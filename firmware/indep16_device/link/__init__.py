"""What answers a host over the serial port."""
