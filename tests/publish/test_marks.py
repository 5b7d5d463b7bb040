"""Marks as they stand on wikis today. Every later release must read them: add cases here, and change none."""

from reportgen.publish import Target
from reportgen.publish.confluence import Confluence
from reportgen.publish.marks import source_of_text, source_under

PAGE = "# Año\n\n<!-- reportgen:1:0123abcd:e3cbfda19ea321bb48ad61f679f0f214 -->\n"
PREFIX = "Churn-model-97013270b1e9-"


def test_a_page_of_format_1():
    assert source_of_text(PAGE, "churn model") == "0123abcd"
    assert source_of_text(PAGE.replace("\n", "\r\n").rstrip(), "churn model") == "0123abcd"


def test_a_copy_an_addition_and_an_unknown_format_are_not_ours():
    assert source_of_text(PAGE, "copy") is None
    for text in (PAGE + "More", PAGE.rstrip() + "More", "More\n" + PAGE, PAGE.replace(":1:", ":2:")):
        assert source_of_text(text, "churn model") is None


def test_a_file_of_format_1():
    assert source_under("da39a3ee", "reportgen:1:0123abcd:da39a3ee") == "0123abcd"
    assert source_under("ffffffff", "reportgen:1:0123abcd:da39a3ee") is None


def test_confluence_of_format_1(cloud):
    page = cloud.server.add_page("Churn model", "<p/>")
    page["version"] = {"number": 4, "message": "reportgen:1:0123abcd:4.97013270"}
    cloud.server.attach(page, f"{PREFIX}roc.png", b"12345", "reportgen:1:beef:1.5")
    held = Confluence(Target(cloud.where["url"], "Churn model", "ML")).read()
    assert (held.page.source, held.files) == ("0123abcd", {f"{PREFIX}roc.png": "beef"})
