"""Language models through litellm, embeddings, token counts and prompts."""
