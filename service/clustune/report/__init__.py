"""A clustering as one HTML file, for people who will not open Clustune."""
