"""Everything that computes or touches files. Never imports Qt."""

VERSION = "0.2.0"
