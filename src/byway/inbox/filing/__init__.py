"""Getting items in: from a draft, a spooled filing, a scan or a report."""
