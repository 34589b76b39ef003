"""What a labelled song is: the model, its edits and checks, phone sets and file formats."""
