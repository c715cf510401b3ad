"""Runs agents through the Python SDK and prints what it saw. agents_test.go is the model, and checks the outcome."""

import sys
import time

from conductor.ai.agents import Agent, AgentRuntime, Guardrail, GuardrailResult, RegexGuardrail, ToolContext, tool
from conductor.client.configuration.configuration import Configuration

API, PROVIDER = sys.argv[1], sys.argv[2]


@tool
def look_up(order: int, context: ToolContext) -> dict:
    """Finds an order."""
    context.state["cents"] = order * 100
    return {"paid": True}


@tool(approval_required=True)
def refund(order: int, context: ToolContext) -> dict:
    """Pays an order back."""
    return {"refunded": context.state["cents"], "order": order}


def redact(content: str) -> GuardrailResult:
    return GuardrailResult(passed="Ada" not in content, message="It has a name.", fixed_output=content.replace("Ada", "A."))


def pick(prompt: str) -> str:
    return "DONE" if "[editor]" in prompt else "editor"


def agent(name: str, **more: object) -> Agent:
    return Agent(name=name, model="openai/small", base_url=PROVIDER, instructions=f"You are {name}.", **more)


def main() -> None:
    refunder = agent("refunder", tools=[look_up, refund])
    writer, editor = agent("writer"), agent("editor")
    with AgentRuntime(Configuration(server_api_url=API)) as runtime:
        stream = runtime.stream(refunder, "Refund order 7")
        for event in stream:
            if event.type == "waiting":
                stream.approve(event=event)
        result = stream.get_result()
        print("saw:", *(event.type for event in stream.events))
        print("saw:", result.output["result"], result.tool_calls[-1]["result"]["refunded"], result.token_usage.total_tokens)

        handle = runtime.start(refunder, "Refund order 7")
        while not (status := handle.get_status()).is_waiting and not status.is_complete:
            time.sleep(0.1)
        handle.reject("too much")
        print("saw:", status.pending_tool["toolCalls"][0]["name"], handle.join().is_rejected)

        guardrails = [RegexGuardrail(r"\d", on_fail="retry"), Guardrail(redact, on_fail="fix")]
        for one in (
            writer >> editor,
            agent("pair", agents=[writer, editor], strategy="parallel"),
            agent("desk", agents=[writer, editor]),
            agent("sorter", agents=[writer, editor], strategy="router", router=pick, synthesize=False),
            agent("gossip", guardrails=guardrails),
        ):
            result = runtime.run(one, "Go")
            print("saw:", result.status, repr(result.output["result"]), sorted(result.sub_results))


if __name__ == "__main__":
    main()
