"""What signs and the lengths of numbers add to the words of short texts, by three-fold accuracy.

usage: python -m benchmarks.short_texts CORPORA [SENTENCE...]

CORPORA is the unpacked folder `corpora` of NLTK's data, whose files credit their authors. These sets are for tuning.
"""

import argparse
import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from synth import Learner
from synth.data.words import LEAST_DOCUMENTS

Labelled = Iterable[tuple[str, object]]

_MOST_ROWS, _MOST_WORDS = 5000, 25
_PROJECTS = "apache", "eclipse", "firefox", "linux", "openoffice"
_SENTENCES = "stepwise", "jrip", "text_logistic(c=100)", "multinomial_nb"


def labelled_texts(corpora: Path) -> Iterator[tuple[str, Labelled]]:
    def lines(path: str | Path) -> list[str]:
        return [line for line in (corpora / path).read_text("latin-1").split("\n") if line.strip()]

    def untagged(line: str, mark: str) -> list[str]:
        return [word.rpartition(mark)[0] for word in line.split()]

    news = [(" ".join(lines(f"reuters/{path}")), topics) for path, *topics in map(str.split, lines("reuters/cats.txt"))]
    for topic in ("earn", "acq", "money-fx"):
        yield f"news on {topic}", [(text, topic in topics) for text, topics in news]
    kinds = "quote", "plot"
    yield "opinion or plot", [(text, kind) for kind in kinds for text in lines(f"subjectivity/{kind}.tok.gt9.5000")]
    reviews = lines("pros_cons/IntegratedPros.txt") + lines("pros_cons/IntegratedCons.txt")
    yield "pro or con", [(re.sub("</?(Pros|Cons)>", "", line), "<Pros>" in line) for line in reviews]
    yield "kind of question", [(line.partition(" ")[2], line.partition(":")[0]) for line in lines("qc/train.txt")]
    bugs = [(" ".join(untagged(line, "/")), name) for name in _PROJECTS for line in lines(f"problem_reports/{name}")]
    yield "project of a bug", bugs
    chats = "".join(line for path in sorted(corpora.glob("nps_chat/*.xml")) for line in lines(path))
    posts = re.findall(r'<Post class="(?!System)(\w+)" user="[^"]*">([^<]*)<', chats)
    yield "question in a chat", [(re.sub(r"\S+User\d+", "", html.unescape(t)), "Question" in act) for act, t in posts]
    passages = []
    for path, genre in (line.rsplit(maxsplit=1) for line in lines("masc_tagged/categories.txt")):
        words = untagged(" ".join(lines(f"masc_tagged/{path}")), "_")
        passages += [(" ".join(words[at : at + _MOST_WORDS]), genre) for at in range(0, len(words), _MOST_WORDS)]
    yield "spam or mail", [(text, genre == "spam") for text, genre in passages if genre in ("spam", "email", "letters")]
    yield "technical or news", [(text, genre) for text, genre in passages if genre in ("technical", "newspaper")]


def table_of(texts: Labelled) -> pd.DataFrame:
    rows = [(" ".join(text.split()[:_MOST_WORDS]), label) for text, label in texts]
    table = pd.DataFrame(rows, columns=["text", "label"]).drop_duplicates("text")
    return table.sample(min(len(table), _MOST_ROWS), random_state=0)


def accuracies(table: pd.DataFrame, sentence: str) -> dict[str, float]:
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    rivals = {
        "words": (make_pipeline(CountVectorizer(min_df=LEAST_DOCUMENTS), Learner(sentence)), table["text"]),
        "with pseudo-words": (Learner(sentence, text="text"), table[["text"]]),
    }
    return {title: cross_val_score(*rival, table["label"], cv=folds).mean() for title, rival in rivals.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, metavar="CORPORA")
    parser.add_argument("sentences", nargs="*", metavar="SENTENCE", default=_SENTENCES)
    options = parser.parse_args()
    tables = {name: table_of(texts) for name, texts in labelled_texts(options.corpora.resolve())}
    for sentence in options.sentences:
        scores = pd.DataFrame({name: accuracies(table, sentence) for name, table in tables.items()}).T
        scores.loc["mean"] = scores.mean()
        print(f"{sentence}\n{scores.round(3)}\n", flush=True)


if __name__ == "__main__":
    main()
