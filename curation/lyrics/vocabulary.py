"""How common a word is, from wordfreq's lists."""


def frequency(word: str, language: str = "hi") -> float:
    """Its share of all words in running text; 0 below one in a million."""
    from wordfreq import get_frequency_dict  # Dictionaries of other languages never need it.

    return get_frequency_dict(language, "small").get(word, 0.0)
