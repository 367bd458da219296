"""The forms only gather text. The services check it, for pages and REST alike."""

from uuid import uuid4

from django import forms

from benchmark_site.submissions.services import TEXTS


def _link(label: str, key: str) -> forms.CharField:
    widget = forms.TextInput({"inputmode": "url", "placeholder": "https://"})
    return forms.CharField(label=label, required=False, max_length=TEXTS[key][1], widget=widget)


class DescribeForm(forms.Form):
    name = forms.CharField(max_length=TEXTS["name"][1])
    description = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}))
    paper_url = _link("Link to the paper", "paper_url")
    code_url = _link("Link to the code", "code_url")

    def texts(self) -> dict[str, str]:
        return {key: self.cleaned_data[key] for key in TEXTS}


class SubmitForm(DescribeForm):
    file = forms.FileField(
        label="Predictions",
        help_text="The template filled in, intervals (start, end, activity), or the UCAmI Cup’s layout.",
    )
    online = forms.BooleanField(
        required=False, label="Online", help_text="No prediction uses anything after its slice’s end."
    )
    key = forms.UUIDField(required=False, initial=uuid4, widget=forms.HiddenInput)
