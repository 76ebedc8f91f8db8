"""Mathematics and formats that several families' references share."""
