"""The arithmetic. It knows nothing of objects, ports or pins."""
