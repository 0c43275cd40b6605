"""Drug interactions on one core, and the embeddings of the knowledge graph beside PyKEEN's.

    python tests/benchmarks/interactions.py FOLDER predict NAME MODEL known|new|both [SEED...]
    python tests/benchmarks/interactions.py FOLDER embed TransH|HolE [ours|pykeen]

FOLDER holds triples.tsv.gz, drugs.tsv.gz with `drug` and `description`, and interactions_NAME.tsv.gz. `predict` hides a
tenth of the pairs, or of the drugs, and scores those with one new drug or with both. MODEL is `auto`, `tiresias`, or
`no-facts` for the default on the interactions alone.
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, roc_auc_score

import motifmill as mm


def read(path):
    return pl.read_csv(path, separator="\t", infer_schema=False, quote_char=None)


def split(edges, case, random):
    """The visible pairs; the hidden ones and as many non-edges of their kind; and which are which."""
    drugs, ends = np.unique(edges.to_numpy().astype(str), return_inverse=True)
    linked = np.zeros((len(drugs), len(drugs)), bool)
    linked[tuple(ends.T)] = linked[tuple(ends.T[::-1])] = True
    new = random.random(len(drugs)) < 0.1 * (case != "known")
    kind = np.triu(np.add.outer(new.astype(int), new) == ("known", "new", "both").index(case), 1)
    hidden = kind[ends.min(1), ends.max(1)] & (random.random(len(ends)) < (0.1 if case == "known" else 1))
    others = random.permutation(np.argwhere(kind & ~linked))[: hidden.sum()]
    pairs = drugs[np.vstack([np.sort(ends[hidden]), others])]
    visible = edges.filter(~hidden & ~new[ends].any(1))
    return visible, pl.DataFrame(pairs, ["source", "target"]), np.arange(len(pairs)) < hidden.sum()


def predict(folder, name, model, case, *seeds):
    edges, texts = read(folder / f"interactions_{name}.tsv.gz"), read(folder / "drugs.tsv.gz")
    options = {} if model == "no-facts" else {"model": model, "facts": folder / "triples.tsv.gz", "texts": texts}
    for seed in seeds or [1]:
        visible, pairs, truth = split(edges, case, np.random.default_rng(int(seed)))
        began = time.process_time()
        scores = mm.predict_links(visible, pairs=pairs, directed=False, workers=1, quiet=True, **options).links["score"]
        seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        found = f"AP {average_precision_score(truth, scores):.4f}, AUC {roc_auc_score(truth, scores):.4f}"
        print(f"{name} {model} {case} {seed}: {found} on {len(truth):,} pairs, {seconds:.0f} CPU s, {peak:.1f} GB")


def embed(folder, name, tool="ours"):
    """Both train for 20 epochs on the same facts, at 100 dimensions and with the same batches, rate and margin. They
    are judged by the rank of a hidden fact's tail among all entities but the other true ones."""
    import torch

    from motifmill.learning.knowledge import embeddings
    from motifmill.learning.knowledge.knowledge import Knowledge
    from motifmill.learning.models import Settings

    torch.set_num_threads(1)
    none = pl.DataFrame(schema={"node": pl.String, "text": pl.String})
    facts = read(folder / "triples.tsv.gz").filter(~pl.col("relation").is_in(["side_effect", "substructure"]))
    knowledge, kind = Knowledge.of(facts, none, none["node"]), getattr(embeddings, name)
    triples, entities = np.random.default_rng(0).permutation(knowledge.triples), len(knowledge.entities)
    test, train, sizes = triples[:300], triples[300:], (entities, len(knowledge.relations))
    torch.optim.Adam([torch.zeros(1)])  # its imports are no part of either time
    if tool == "ours":
        embeddings._MOST_OF_A_RELATION, began = np.inf, time.process_time()
        model = embeddings.trained(kind, train, entities, 100, Settings())
        seconds, every = time.process_time() - began, model.vectors(torch.arange(entities))
        rows = [model.scores(every[head], torch.tensor([relation]), every) for head, relation, _ in test]
    else:
        from pykeen import losses, models, training
        from pykeen.triples import CoreTriplesFactory

        factory, began = CoreTriplesFactory.create(torch.from_numpy(train), *sizes), time.process_time()
        loss = losses.MarginRankingLoss(kind.margin)
        model = getattr(models, name)(triples_factory=factory, embedding_dim=100, loss=loss, random_seed=0)
        optimizer = torch.optim.Adam(model.get_grad_params(), kind.schedule.rate)
        loop = training.SLCWATrainingLoop(
            model=model, triples_factory=factory, optimizer=optimizer, automatic_memory_optimization=False
        )
        loop.train(factory, num_epochs=20, batch_size=len(train) // 25, use_tqdm=False)
        seconds = time.process_time() - began
        rows = [model.predict_t(torch.from_numpy(fact[None, :2])).detach()[0] for fact in test]
    ranks = []
    for scores, (head, relation, tail) in zip(rows, test):
        rivals = np.delete(scores.numpy(), triples[(triples[:, 0] == head) & (triples[:, 1] == relation), 2])
        ranks.append(1 + (rivals >= float(scores[tail])).sum())
    quality = f"MRR {np.mean(1 / np.array(ranks)):.3f}, hits@10 {np.mean(np.array(ranks) <= 10):.3f}"
    print(f"{name} by {tool} on {len(train):,} facts: {quality}, {seconds:.1f} CPU s")


if __name__ == "__main__":
    {"predict": predict, "embed": embed}[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:])
