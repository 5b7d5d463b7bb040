import pytest
from httpx import Response
from publish.confluence_double import TOKEN

from reportgen import InputError, UnreachableError
from reportgen.publish import LeftAloneError


def test_the_parent_is_a_title_or_an_id(confluence, first):
    parent = confluence.server.titled("Models")["id"]
    for title, given in (("One", "models"), ("Two", int(parent))):
        confluence.publish(first, title=title, parent=given)
        assert confluence.server.titled(title)["parent"] == parent


@pytest.mark.parametrize("option", [{"parent": "Nowhere"}, {"parent": "5"}, {"space": "NO"}, {"space": None}])
def test_a_wrong_place(confluence, first, option):
    with pytest.raises(InputError, match=f"--{next(iter(option))}"):
        confluence.publish(first, dry_run=True, **option)


def test_the_address_of_any_page_serves_as_the_url(confluence, first):
    assert confluence.publish(first, url=confluence.publish(first).address).action == "unchanged"


def test_data_center_never_gets_a_working_token_as_a_password(data_center, first):
    data_center.publish(first)
    assert {it.headers["Authorization"] for it in data_center.server.requests} == {f"Bearer {TOKEN}"}


def test_an_archived_page_keeps_its_title_even_against_force(confluence, first):
    confluence.server.titled("Minutes")["status"] = "archived"
    with pytest.raises(LeftAloneError, match="archived"):
        confluence.publish(first, title="Minutes", force=True)


def test_missing_rights(confluence, first):
    confluence.server.may_write = False
    with pytest.raises(UnreachableError, match="needs the rights"):
        confluence.publish(first)


def test_a_file_too_large_and_then_a_higher_limit(confluence, first):
    confluence.server.largest_file = 100
    with pytest.raises(UnreachableError, match=r"\.png \([\d,]+ bytes\).*too large"):
        confluence.publish(first)
    assert "next one will complete it" in confluence.text()
    confluence.server.largest_file = 10**8
    confluence.publish(first)
    assert "0.875" in confluence.text()


def test_an_upload_that_fails_under_a_good_mark_is_made_again(confluence, first, waits):
    damaged = []

    def damage_one(request, answer):
        reply = answer()
        if request.method == "POST" and "attachment" in request.url.path and not damaged:
            damaged.extend(confluence.page["files"].values())
            damaged[0]["content"] = bytes(len(damaged[0]["content"]))
            return Response(503, headers={"Retry-After": "9"})
        return reply

    confluence.server.interfere = damage_one
    assert confluence.publish(first).action == "create"
    assert damaged[0]["content"].startswith(b"\x89PNG") and waits == [9]

    damaged[0]["content"] = b""
    assert confluence.publish(first).uploaded == [damaged[0]["title"]]


def test_a_write_whose_reply_is_lost_is_not_made_twice(confluence, first, waits):
    def hang_up(request, answer):
        reply = answer()
        return reply if request.method == "GET" or "attachment" in request.url.path else None

    confluence.server.interfere = hang_up
    assert confluence.publish(first).action == "create"
    assert confluence.page["version"]["number"] == 2 and len(waits) == 2


def test_a_template_that_gives_bad_xml_is_refused_before_any_write(cloud, first, tmp_path):
    (tmp_path / "confluence.xml.j2").write_text("<p>&nbsp;<br></p>")
    with pytest.raises(InputError, match="not well formed: mismatched tag"):
        cloud.publish(first, templates=tmp_path)
    assert not cloud.page
