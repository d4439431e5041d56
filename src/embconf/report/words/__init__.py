"""Every sentence about a result, written once."""
