"""The two commands. Each loads its libraries only when it runs, so ``--help`` is quick."""
