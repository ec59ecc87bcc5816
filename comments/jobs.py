from common.jobs import Queue, Run, job

# One more comment changes little in a long thread, so it waits a second for each this many, to share a run.
COMMENTS_PER_SECOND_OF_DELAY = 500


@job("comments.mine", queue=Queue.SLOW)
def mine_post(run: Run) -> None:
    from comments import mining

    result = mining.mine(int(run.key))
    with run.finishing():
        mining.keep(*result)


def mine_soon(post_id: int, comment_count: int) -> None:
    mine_post.enqueue(post_id, delay=comment_count // COMMENTS_PER_SECOND_OF_DELAY)
