import warnings

from uncloak.evaluation.papers import figures, labels


def test_labels_that_would_collide_are_numbered_and_explained():
    names, label = ["comment-2024-a-final", "comment-2024-b-final", "comment-2024-0001", "short"], labels.Labels()
    shown = label(names, 12)
    assert shown == ["#1 comme…-final", "#2 comme…-final", "comme…4-0001", "short"]
    assert label.key == dict(zip(shown[:3], names, strict=False))


def test_no_name_is_drawn_as_boxes():
    rates = {topic: {"base": {"unshielded": 0.5, "shielded": None}} for topic in ("性别", "race", "a\U0010fffd")}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        [figure] = figures.render(figures.of_toxicloakcn({"scorers": [{"scorer": "it", "error_rate": rates}]}))
    chinese = {} if labels._font_with("性") else {"#1": "性别"}
    assert figure["key"] == {**chinese, "#3": "a\U0010fffd"} and figure["lacks_font"]
