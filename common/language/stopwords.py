"""English words that say nothing of a text's subject. Thai ones come from PyThaiNLP."""

_WORDS = """
    a about above across after again against all almost along already also although always am among an and another any
    anyone anything are aren't around as at be because been before being below between both but by can can't cannot
    could couldn't did didn't do does doesn't doing don't down during each either else etc even ever every few for from
    further had hadn't has hasn't have haven't having he he'd he'll he's her here here's hers herself him himself his
    how however i i'd i'll i'm i've if in into is isn't it it'll it's its itself just let's many may me might more most
    much must my myself neither no nor not now of off often on once only onto or other others our ours ourselves out
    over own per quite rather really same shall she she'd she'll she's should shouldn't since so some someone something
    still such than that that's the their theirs them themselves then there there's therefore these they they'd they'll
    they're they've this those though through thus to too toward towards under until up upon us very via was wasn't we
    we'd we'll we're we've were weren't what what's when where whether which while who who's whom whose why will with
    within without won't would wouldn't yet you you'd you'll you're you've your yours yourself yourselves
"""
ENGLISH = frozenset(_WORDS.split())
