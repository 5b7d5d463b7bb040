from reportgen.cli.terminal import aligned


def test_columns_line_up_by_the_width_that_a_terminal_gives_their_text():
    rows = [["Group", "Value", "Note"], ["東京", "1", ""], ["a\tb\x1b", "-10.25", "[bold]"]]
    assert aligned(rows, numeric={1}).splitlines() == [
        "Group   Value  Note",
        "東京        1",
        "a b\N{REPLACEMENT CHARACTER}   -10.25  [bold]",
    ]
