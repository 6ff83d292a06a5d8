"""Language models behind one small protocol, with checked replies and bounded cost."""
