"""The link to electronic dice. docs/dice.md has the protocol."""
