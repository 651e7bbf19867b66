"""What leaves the package: model folders, cards, exports, the Hub, tables and the report."""
