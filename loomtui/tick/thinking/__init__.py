"""What a model writes for the user: drafts, plans and low-risk tasks. All of it only proposes.

`jobs` finds what is worth doing and says how each answer is kept, and `thinker` puts a job to the model. A tick works
through the jobs that are due. `drafter` runs a single one, for a card that the user opens or asks to have drafted.
"""
