"""Recall@20 and NDCG@20 on the published splits, on one core, beside `implicit`.

    python tests/benchmarks/recommending.py FOLDER NAME MODEL... [--epochs N]

FOLDER holds gowalla/{train,test}.txt.gz, with a user and their items on each line, and lastfm/{train,test}.tsv.gz.
NAME is one of the two. MODEL is one of `recommend`, or implicit-als, implicit-bpr or implicit-cosine. The memory is the
process's peak, so give one model for that.
"""

import argparse
import gzip
import resource
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

import motifmill as mm

TOP = 20


def read(folder, name, part):
    if name == "lastfm":
        return pl.read_csv(folder / name / f"{part}.tsv.gz", separator="\t").select("user", "item")
    with gzip.open(folder / name / f"{part}.txt.gz", "rt") as lines:
        rows = [(int(user), list(map(int, items))) for user, *items in map(str.split, lines)]
    return pl.DataFrame(rows, ["user", "item"], orient="row").explode("item").drop_nulls()


def ours(train, users, model, epochs):
    result = mm.recommend(train, top=TOP, users=users, model=model, epochs=epochs, workers=1, quiet=True)
    return result.recommendations, result.info["settings"]


def peer(train, users, model, epochs):
    """With 64 factors, as our neural models have, and otherwise its own defaults."""
    from implicit import als, bpr, nearest_neighbours

    made = {
        "implicit-als": lambda: als.AlternatingLeastSquares(64, num_threads=1, random_state=0),
        "implicit-bpr": lambda: bpr.BayesianPersonalizedRanking(64, num_threads=1, random_state=0),
        "implicit-cosine": lambda: nearest_neighbours.CosineRecommender(num_threads=1),
    }[model]()
    shape, users = (max(train["user"].max(), users.max()) + 1, train["item"].max() + 1), users.to_numpy()
    owned = sparse.csr_matrix((np.ones(train.height, np.float32), train.to_numpy().T), shape)
    made.fit(owned, show_progress=False)
    items = made.recommend(users, owned[users], N=TOP)[0].astype(np.int64)
    ranks = np.tile(np.arange(1, TOP + 1), len(users))
    return pl.DataFrame({"user": np.repeat(users, TOP), "item": items.ravel(), "rank": ranks}), {}


def judged(found, test):
    gains = 1 / (pl.col("rank") + 1).log(2)
    ideal = (1 / pl.int_range(2, pl.len().clip(0, TOP) + 2).log(2)).sum()
    hits = test.join(found, on=["user", "item"], how="left").group_by("user")
    return hits.agg(recall=pl.col("rank").is_not_null().mean(), ndcg=gains.sum() / ideal).drop("user").mean().row(0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("name")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--epochs", type=int)
    given = parser.parse_args()
    train, test = (read(given.folder, given.name, part) for part in ("train", "test"))
    users = pl.concat([train["user"], test["user"]]).unique()
    for model in given.models:
        began = time.process_time()
        with threadpool_limits(1):
            found, chosen = (peer if model.startswith("implicit") else ours)(train, users, model, given.epochs)
        seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        recall, ndcg = judged(found, test)
        print(
            f"{given.name} {model}: recall {recall:.4f}, ndcg {ndcg:.4f}, {seconds:.1f} CPU s, {peak:.2f} GB {chosen}"
        )
