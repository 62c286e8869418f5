"""Call every tool of `obs mcp` through the official Python client.

Usage: mcp_client.py OBS COPY_OF_THE_EXAMPLE_WORKSPACE SCRATCH_FOLDER
"""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

READING = {"recall", "search", "query", "report", "show", "blame", "schema", "friction", "replay_rules"}
WRITING = {"new_observation", "set_status"}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


async def main(binary: str, workspace: str, scratch: str) -> None:
    def server(*flags: str) -> StdioServerParameters:
        environment = {"XDG_CACHE_HOME": scratch, "XDG_CONFIG_HOME": scratch}
        return StdioServerParameters(command=binary, args=["-C", workspace, "mcp", *flags], env=environment)

    # Protocol versions up to 2025 start with a handshake, and later ones without.
    for mode in ("legacy", "auto"):
        async with Client(server("--timeout", "2"), mode=mode) as client:
            assert await tool_names(client) == READING
            await check_reading(client)
            await check_limits(client)
            print(f"ok: reading, protocol {client.protocol_version}")
    async with Client(server("--allow-write")) as client:
        assert await tool_names(client) == READING | WRITING
        await check_writing(client)
        print("ok: writing")


async def check_reading(client: Client) -> None:
    assert "0012-migration-blocked" in await call(client, "search", text="database is locked", kind="observation")
    assert "deploy tokens" in await call(client, "show", ref="7")
    assert "parked_until" in await call(client, "schema", table="observations")
    assert "0013" in await call(client, "report", name="weekly", week="2026-W51")
    assert "open-by-area" in await call(client, "report")
    sql = "SELECT count(*) AS n FROM observations WHERE status = :status"
    assert json.loads(await call(client, "query", sql=sql, params={"status": "parked"})) == {"n": 2}


async def check_limits(client: Client) -> None:
    assert "title" in await call(client, "query", fails=True, sql="SELECT titel FROM observations")
    assert "[Cut" in await call(client, "query", sql=f"{ENDLESS} SELECT i FROM n")
    assert "stopped" in await call(client, "query", fails=True, sql=f"{ENDLESS} SELECT count(*) FROM n")
    assert json.loads(await call(client, "query", sql="SELECT 1 AS alive")) == {"alive": 1}


async def check_writing(client: Client) -> None:
    title = "Tide tables are fetched on every request"
    assert "0018" in await call(client, "new_observation", title=title, target=["CLAUDE.md"], area="docs")
    assert title in await call(client, "search", text="tide")
    assert "resolution" in await call(client, "set_status", fails=True, refs=["18"], status="declined")
    await call(client, "set_status", refs=["18"], status="declined", resolution="They change hourly.")
    answer = await call(client, "query", sql="SELECT status FROM observations WHERE id = '0018'")
    assert json.loads(answer) == {"status": "declined"}


async def tool_names(client: Client) -> set[str]:
    return {tool.name for tool in (await client.list_tools()).tools}


async def call(client: Client, tool: str, /, *, fails: bool = False, **arguments: object) -> str:
    result = await client.call_tool(tool, arguments)
    text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
    assert result.is_error == fails, f"{tool}({arguments}): {text}"
    return text


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
