from surveys.answering import AnswerForm


def test_a_search_finds_those_who_answered_so(survey, ask, api_for, analyst):
    nights, by = ask("Nights", "number"), ask("By", "single", ["À pied", "Bus", "Minibus", "Car"])
    note = ask("Note", "text")
    rows = [("4", "À pied", ""), ("14", "Car", 'Call 0812345678, "Jo"'), ("4.5", "Minibus", "ÉTÉ"), ("-4", "Bus", "")]
    for row in rows:
        form = AnswerForm(survey, dict(zip((nights.key, by.key, note.key), row, strict=True)))
        assert form.is_valid()
        form.save()
    expected = {
        "4": ["4"],
        "à pied": ["4"],
        "a\u0300  PIED": ["4"],
        "été": ["4.5"],
        "bus": ["-4"],
        "12345": ["14"],
        '"jo"': ["14"],
        '":': [],
        "2": [],
    }
    api = api_for(analyst)
    for query, values in expected.items():
        results = api.get(f"/api/v1/surveys/{survey.pk}/respondents/", {"q": query}).json()["results"]
        assert [respondent["answers"][nights.key] for respondent in results] == values, query
