"""The end-to-end tests, in folders by what a test needs."""
