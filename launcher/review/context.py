"""Keep a session's context small. One that is full hands over, and a new one goes on; none is compacted."""

from dataclasses import replace

from pydantic import BaseModel

from launcher.errors import LaunchError
from launcher.review.text import brief, tokens
from launcher.session.tools import Answer, AnyTool

_FULL = 100_000
_LIMIT = 140_000
_PICTURE_TOKENS = 2_500


class Context:
    """Counts the tokens of all that passes between the launcher and one session."""

    def __init__(self, *prompts: str) -> None:
        self._tokens = sum(map(tokens, prompts))

    @property
    def full(self) -> bool:
        return self._tokens >= _FULL

    @property
    def overflowing(self) -> bool:
        return self._tokens >= _LIMIT

    def counting(self, tool: AnyTool) -> AnyTool:
        async def run(arguments: BaseModel) -> Answer:
            self._tokens += tokens(str(arguments))
            try:
                if self.full and tool.name != "hand_over":
                    raise LaunchError(brief("full"))
                result = await tool.run(arguments)
            except LaunchError as error:
                # Not marked as an error: the client copies those into a log, and one can quote a source.
                result = f"Refused: {error}"
            answer = Answer(result) if isinstance(result, str) else result
            self._tokens += tokens(answer.text) + (_PICTURE_TOKENS if answer.png else 0)
            return answer

        return replace(tool, run=run)
