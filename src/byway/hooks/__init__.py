"""`byway-hook`, which hosts run on every prompt and tool call. Keep its imports light."""
