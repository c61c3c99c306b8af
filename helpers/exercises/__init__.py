"""The exercises' checks and hints. The lesson files here give the answers away."""
