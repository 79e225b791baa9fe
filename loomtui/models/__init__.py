"""Language models through litellm, embeddings, token counts and prompts.

`Models` turns the config into `Model` objects. A `Model` streams replies and structured answers. It sends its requests
through an `Endpoint`, which knows the address and the key, to the `Gateway`, which holds litellm in a helper process.

Providers differ, and each difference has one home. `facts` and `listings` say what a model can do, `limits` how many
tokens a request may ask for, `thoughts` which reasoning must be sent back, and `failures` what an error means.
`trial` tries a model for real, for set-up and `doctor`.
"""
