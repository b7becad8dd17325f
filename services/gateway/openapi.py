"""Prints the OpenAPI document, from which the page's API types are generated."""

import json
import sys

from threadkeep.gateway.app import create_app

if __name__ == "__main__":
    json.dump(create_app().openapi(), sys.stdout)
