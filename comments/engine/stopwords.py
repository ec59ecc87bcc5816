"""Words that never make a tag by themselves."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the this that these those my your his her our their its")
PREPOSITIONS = _words("in on at from for with to of about by into using like than")
GREETINGS = _words("hi hey hello dear thanks thank thx congrats congratulations mr mrs sir คุณ พี่ น้อง")
# These may stand inside a name: "Breath of the Wild", "Dungeons & Dragons".
CONNECTORS = _words("of the and & de")

# Beyond the site's stop words: contractions as people type them, and chat.
GRAMMAR = (
    ARTICLES
    | PREPOSITIONS
    | GREETINGS
    | _words(
        """
        ago aint anybody anymore anyway anyways anywhere arent away behind cant couldnt couldve didnt doesnt done dont
        enough everybody everyone everything everywhere except hadnt hasnt havent hed hes id ill im instead isnt itd
        itll ive least less let lets maybe mine never nobody none nothing oh ok okay one ones otherwise perhaps please
        several shes shouldnt shouldve somebody somehow sometimes somewhere soon thats theres theyd theyll theyre theyve
        throughout till unless vs wasnt well werent weve whatever whats whenever whoever wont wouldnt wouldve youd youll
        youre youve yall ur ya
        according af aka ass crap
        ah aw aww bro bruh btw cuz da damn dang dude eh fuck fucking fyi gonna gosh gotta ha haha hahaha hehe hmm huh
        idk imho imo kinda lmao lmfao lol nah ngl nope oof ohh omg pls plz rofl shit sorta tbh tho thru ugh uh um wanna
        whoa woah wow wtf xd yay yea yeah yep yes yo yup
        ครับ คับ ค่ะ คะ ค้ะ ค่า จ้า จ้ะ นะ นะคะ นะครับ น่ะ เนอะ อ่ะ อะ เลย มากๆ จัง จังเลย ขอบคุณ ขอบคุณมาก สวัสดี ผม หนู ดิฉัน
        """
    )
)

# What people say under any post. These can still be part of a name: "Great Wall", "Ocarina of Time".
FILLER = _words(
    """
    absolute actual advice amazing answer appreciate article awesome awful bad beautiful best better big bit blog boy
    brilliant bunch case channel chance clip comment content cool couple crazy cute day deal definitely different
    dislike easy edit effort end entire episode epic example excellent explanation fact fan fantastic favorite favourite
    feel feeling fine first folk fun funny get glad god goat goes going good got great guess guy half happy hard hell
    help helpful holy hope hour huge idea incredible info information insane interesting issue job kind kudos last legit
    life link little long look lot love lovely luck make man masterpiece matter mean mind minute moment month name need
    new next nice notification old opinion overall part people perfect person piece place point post pretty problem
    question real reason reply rest right second sense share sharing side small sorry sort stuff subscribe subscriber
    super sure thing think thought time today tomorrow ton top total true try two three type upload uploader use useful
    version vid video view viewer want watch watching way week whole wish wonderful word work worst wrong year yesterday
    youtube youtuber
    go coming getting hearing listening looking loving making regard saying seeing thinking trying waiting wondering
    january february march april june july august september october november december jan feb aug sep sept oct nov dec
    monday tuesday wednesday thursday friday saturday sunday
    คลิป วิดีโอ วีดีโอ ช่อง ชอบ ดี ดีมาก สุดยอด ติดตาม น่ารัก สวย อร่อย อยาก ดู คน เรื่อง ตอน เก่ง เยี่ยม รอ รัก ทำ น่า
    บทความ โพสต์ กำลังใจ สนุก ไลค์ แชร์ ตรงไหน ที่ไหน ยังไง วันนี้ ปี เวลา
    """
)

# However often a thread says these, they are not put before its author as tags.
ABUSE = _words("asshole bitch bullshit cunt faggot fucker motherfucker nigga nigger ควย สัส เชี่ย")
