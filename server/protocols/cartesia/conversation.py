"""One socket's contexts. An error ends the context that it names, and no other."""

import math
from collections.abc import Collection
from time import monotonic

from server.errors import Refusal
from server.protocols.carrier import Conversation, Frame, Wake
from server.protocols.cartesia.context import Context, error, message
from server.protocols.cartesia.requests import Generation
from server.protocols.parsing import read_frame, validate
from server.service import Service
from server.session.session import Session


class CartesiaConversation(Conversation):
    def __init__(self, service: Service, wake: Wake) -> None:
        super().__init__(service, wake)
        self._contexts: dict[str, Context] = {}

    @property
    def sessions(self) -> Collection[Session]:
        return [context.session for context in self._contexts.values()]

    def poll(self, now: float) -> float:
        for id, context in list(self._contexts.items()):
            self.outbox += context.poll(now)
            if context.session.has_ended:
                del self._contexts[id]
        return min((context.deadline for context in self._contexts.values()), default=math.inf)

    async def receive(self, frame: Frame) -> None:
        id = ""
        try:
            fields = read_frame(frame, self._service.settings)
            id = f"{fields.get('context_id') or ''!s:.256}"
            self._handle(validate(Generation, fields), monotonic())
        except Refusal as refusal:
            if id in self._contexts:
                self._contexts[id].session.fail(refusal)
            else:
                self.outbox.append(error(id, refusal.code, str(refusal)))

    def _handle(self, request: Generation, now: float) -> None:
        id = request.context_id
        if request.cancel:  # No `done` follows: Cartesia's SDK would end another context with it.
            if context := self._contexts.pop(id, None):
                context.session.cancel("cancelled")
            return
        if id not in self._contexts:
            if not (request.goes_on or request.flush or request.transcript.strip()):
                self.outbox.append(message("done", id, 200))
                return
            if len(self._contexts) >= (limit := self._service.settings.server.max_contexts):
                raise Refusal("max_contexts", f"{limit} contexts are open (server.max_contexts)")
            self._contexts[id] = Context(request, self._service, self._wake, now)
        self._contexts[id].receive(request, now)
