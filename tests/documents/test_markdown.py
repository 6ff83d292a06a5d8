import pytest

from byway.documents import frontmatter, markdown

TEXT = """---
name: sample
---
# Title

## Part
Lead:
- one `a`
  and [`b`](c%20d.md#top)

| Key | Value |
|---|---|
| x \\| y | `e` |

<!-- `hidden` -->
```sh
make
```
"""


def test_everything_has_its_line_and_section():
    document = markdown.parse(TEXT)
    spans = document.spans("code", "link")
    assert [(s.text, s.line) for s in spans] == [("a", 8), ("b", 9), ("c%20d.md#top", 9), ("e", 13)]
    assert markdown.local_target(spans[2].text) == "c d.md"
    item = next(block for block in document.blocks if block.text.startswith("one"))
    assert (item.lead, [heading.text for heading in item.headings]) == ("Lead:", ["Title", "Part"])
    assert document.tables[0].rows == [["x | y", "`e`"]]
    assert document.fences[0][:3] == ("sh", "make\n", 17)


@pytest.mark.parametrize("header", ["a: b: c", "day: 2026-02-30", "- a list", "a: " + "[" * 400])
def test_a_bad_header_is_reported_and_the_body_kept(header):
    read = frontmatter.read(f"---\n{header}\n---\nbody")
    assert (read.data, read.body, read.body_line, bool(read.error)) == ({}, "body", 4, True)


def test_a_rendered_header_reads_back():
    data = {"description": "Use when: in doubt # really", "edges": [{"target": "é.md"}]}
    assert frontmatter.read(frontmatter.render(data, "body"))[:2] == (data, "body")
