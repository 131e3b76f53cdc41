from concurrent.futures import ThreadPoolExecutor

from tests.calls import customers, ok, refused


def rows_of(api, dataset_id, **version):
    return api.read(f"/datasets/{dataset_id}/rows", limit=1000, **version)["rows"]


def test_appended_rows_follow_the_old_ones_and_every_version_stays(api):
    first, more, other = customers(30), customers(10, seed=1), customers(20, seed=2)
    dataset_id = api.upload(first)
    reordered = [dict(reversed(row.items())) for row in more]
    appended = ok(api.post(f"/datasets/{dataset_id}/rows", json={"rows": reordered}), 201)
    assert (appended["id"], appended["version"], appended["row_count"]) == (dataset_id, 2, 40)
    ok(api.post(f"/datasets/{dataset_id}/versions", json={"rows": other}), 201)

    assert rows_of(api, dataset_id, version=1) == first
    assert rows_of(api, dataset_id, version=2) == first + more
    assert rows_of(api, dataset_id) == other
    listed = api.read(f"/datasets/{dataset_id}/versions")["items"]
    assert [(each["version"], each["origin"], each["row_count"]) for each in listed] == [
        (3, "replace", 20),
        (2, "append", 40),
        (1, "upload", 30),
    ]
    assert api.search(dataset_id, dataset_version=2)["row_count"] == 40


def test_a_file_is_appended_by_the_dataset_s_rules(api):
    first = {"file": ("a.csv", b"zip,amount\n01234,1\n04321,2\n01234,3\n")}
    dataset_id = ok(api.post("/datasets", files=first), 201)["id"]
    more = {"file": ("b.csv", b"amount,zip\n4,98765\n")}
    ok(api.post(f"/datasets/{dataset_id}/rows", files=more), 201)
    assert rows_of(api, dataset_id)[-1] == {"zip": "98765", "amount": 4}


def test_rows_that_do_not_fit_make_no_version(api):
    dataset_id, (row,) = api.upload(customers(30)), customers(1)
    for rows, named in (
        ([row | {"shoe": 41}], "shoe"),
        ([{"spend": 1}], "visits"),
        ([row | {"spend": "a lot"}], "spend"),
    ):
        assert named in refused(api.post(f"/datasets/{dataset_id}/rows", json={"rows": rows}), 422)
    refused(api.post(f"/datasets/{dataset_id}/versions", json={"rows": []}), 422)
    assert api.read(f"/datasets/{dataset_id}/versions")["total"] == 1
    refused(api.post("/datasets/nothing/rows", json={"rows": [row]}), 404)


def test_a_retried_append_adds_its_rows_once(api):
    dataset_id = api.upload(customers(30))
    sent = {"json": {"rows": customers(5)}, "headers": {"Idempotency-Key": dataset_id}}
    first, second = (ok(api.post(f"/datasets/{dataset_id}/rows", **sent), 201) for _ in "12")
    assert first == second
    assert api.read(f"/datasets/{dataset_id}")["row_count"] == 35


def test_appends_at_the_same_moment_lose_no_row(api):
    dataset_id = api.upload(customers(30))

    def append(seed):
        return api.post(f"/datasets/{dataset_id}/rows", json={"rows": customers(5, seed)})

    with ThreadPoolExecutor(4) as pool:
        statuses = [response.status_code for response in pool.map(append, range(4))]
    assert {201} <= set(statuses) <= {201, 409}
    assert len(rows_of(api, dataset_id)) == 30 + 5 * statuses.count(201)


def test_a_file_that_is_appended_twice_is_noticed_and_the_version_before_restored(api):
    first, more = customers(30), customers(10, seed=1)
    path = f"/datasets/{(dataset_id := api.upload(first))}"

    def notes(rows):
        return " ".join(ok(api.post(f"{path}/rows", json={"rows": rows}), 201)["notes"])

    assert "already had" not in notes(more)
    assert "rows 31 to 40, which the table already had" in notes(more)
    assert "rows 1 to 30" in notes(first)

    restored = ok(api.post(f"{path}/versions/2/restore"), 201)
    assert (restored["version"], restored["notes"]) == (5, ["Restored from version 2."])
    assert "Appended 10 rows." in api.read(path, version=2)["notes"]
    for version in (1, 2, 3, 4):
        ok(api.delete(f"{path}/versions/{version}"), 204)
    assert rows_of(api, dataset_id) == first + more
    refused(api.post(f"{path}/versions/2/restore"), 404)


def test_a_version_is_downloaded(api):
    dataset_id = api.upload(first := customers(30))
    ok(api.post(f"/datasets/{dataset_id}/versions", json={"rows": customers(5)}), 201)
    for file_format in ("csv", "xlsx", "parquet"):
        file = api.get(f"/datasets/{dataset_id}/versions/1/export", params={"format": file_format})
        assert rows_of(api, ok(api.post("/datasets", content=file.content), 201)["id"]) == first
