"""Entry point of a peer subprocess: `python -m benches.peer_process MODULE FUNCTION JSON_ARGS`."""

import importlib
import json
import sys

if __name__ == "__main__":
    module_name, function_name, arguments = sys.argv[1:]
    function = getattr(importlib.import_module(module_name), function_name)
    print(f"\n{json.dumps(function(*json.loads(arguments)))}")
