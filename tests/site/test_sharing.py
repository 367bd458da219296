import pytest
from django.http import Http404

from benchmark_site import access
from benchmark_site.datasets.services import draft_dataset
from benchmark_site.sharing import links, services


def test_a_new_version_keeps_its_audience_and_revoking_closes_both(visit, dataset, teammate, home):
    member, link = services.share(dataset, "teammate", "viewer"), services.make_link(dataset)
    new = draft_dataset(home, owner=dataset.owner, previous=dataset, version=2).save()
    holder, viewer = visit(None), visit(teammate)
    holder.get(f"/shared/{links.secret_of(link)}/")
    assert [each.get(f"/datasets/{new.pk}/").status_code for each in (holder, viewer)] == [200, 200]
    services.unshare(dataset, member.pk)
    services.revoke_link(dataset)
    assert [each.get(f"/datasets/{new.pk}/").status_code for each in (holder, viewer)] == [404, 404]


def test_what_is_deleted_while_its_owners_right_is_checked_is_not_found(owner, dataset, monkeypatch):
    may = access.may
    monkeypatch.setattr(access, "may", lambda *asked: dataset.delete() and may(*asked))
    with pytest.raises(Http404):
        access.get_dataset(owner, dataset.pk, access.Need.EDIT)


def test_search_needs_every_word(client, public):
    counts = [client.get("/api/v1/benchmarks", {"q": q}).json()["count"] for q in ("HOME owner", "home zoo")]
    assert counts == [1, 0]


def test_unknown_routes_wrong_methods_and_haste_have_the_one_shape(client, settings, monkeypatch):
    monkeypatch.setattr("benchmark_site.api.limits.time.time", lambda: 1_800_000_020)
    settings.REQUESTS_PER_MINUTE = 2
    replies = [client.get("/api/v1/nothing"), client.put("/api/v1/methods"), client.get("/api/v1/methods")]
    codes = [reply.json()["error"]["code"] for reply in replies]
    assert codes == ["not_found", "method_not_allowed", "too_many_requests"]
    assert replies[2]["Retry-After"] == "40"


def test_a_token_is_shown_once_and_a_password_can_be_changed(visit, owner):
    owner.set_password("the old password")
    owner.save()
    client = visit(owner)
    assert "adl_" in client.post("/accounts/tokens/", {"name": "Laptop"}).text
    assert "adl_" not in client.get("/accounts/tokens/").text
    new = "a new password"
    client.post(
        "/accounts/password/", {"oldpassword": "the old password", "password1": new, "password2": new}
    )
    owner.refresh_from_db()
    assert owner.check_password(new)
