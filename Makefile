BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
STATIC := services/gateway/static

.PHONY: protos api-types web

protos:
	$(BIN)/python protos/generate.py

api-types:
	$(BIN)/python -m threadkeep.gateway.openapi > build/openapi.json
	cd web && npx openapi-typescript ../build/openapi.json --default-non-nullable=false -o src/api/schema.gen.ts

web:
	flock /tmp/team/web.lock sh -c 'cd web && npm run --silent build -- --outDir ../$(STATIC).new --emptyOutDir --logLevel warn && cd .. && mkdir -p $(STATIC) && cp -r $(STATIC).new/assets $(STATIC)/ && cp -r $(STATIC).new/. $(STATIC)/ && rm -r $(STATIC).new'
