"""The model reader: a language model gives each record's reading, in place of the built-in reader's.

`reader` works through the queue. `batching` fills a request with records from many conversations, `known` picks the
claims that they may bear on, and `request` words it all for the model, under the rules in `prompts/read.md`. The answer
has the shape in `answer`. Nothing in it is taken on trust: `acts` turns what the model reported into acts, after the
checks in `grounding` and `window`, and `keeping` hands the readings to `effects`.
`estimate` says what the queue would cost.
"""
