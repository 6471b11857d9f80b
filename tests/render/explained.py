from synth.render.explanations import explain


def explanations(learner, rows):
    """What `synth predict --explain` says of each row."""
    predictions = learner._predictions(rows)
    return explain(learner._model, learner._schema, predictions.matrix, predictions.labels().tolist())
