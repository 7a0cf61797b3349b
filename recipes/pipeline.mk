# From a folder of text to packed training rows and a validation set.
#
#   make -f pipeline.mk CORPUS=corpus TOKENIZER=openai-community/gpt2 LENGTH=2048
#
# A manifest is the last file that a command publishes, so it stands for its dataset.
# Needs GNU Make 4.3. As always with make, OUT must have no spaces.

TOKMILL ?= tokmill
CORPUS ?= corpus
TOKENIZER ?= openai-community/gpt2
OUT ?= data
RATIOS ?= train=0.99,valid=0.01
LENGTH ?= 2048
SEED ?= 1

quoted = '$(subst ','\'',$(1))'
# One path, whatever it holds, if there is such a path; otherwise several, or globs, or URLs.
paths = $(if $(shell test -e $(call quoted,$(1)) && echo yes),$(call quoted,$(1)),$(several))
several = $(foreach name,$(1),$(if $(findstring ://,$(name)),$(call quoted,$(name)),$(name)))

.PHONY: all always
all: $(OUT)/packed.manifest.json $(OUT)/valid.manifest.json
	$(TOKMILL) verify $(OUT)/packed
	$(TOKMILL) verify $(OUT)/valid

# encode itself knows whether the corpus or the tokenizer changed, and if not, touches nothing.
# It tokenizes only the files whose contents are new, so a fresh checkout costs only reading it.
# The line is not shown, since a URL may hold a secret.
$(OUT)/all.manifest.json: always
	@$(TOKMILL) encode $(call paths,$(CORPUS)) -t $(call paths,$(TOKENIZER)) --append-eos -o $(OUT)/all \
	  --update --compare content

# Rewritten only when a setting changes, which makes the steps after it run again.
$(OUT)/settings: always
	@mkdir -p $(OUT)
	@echo $(RATIOS) $(LENGTH) $(SEED) | cmp -s - $@ || echo $(RATIOS) $(LENGTH) $(SEED) >$@

$(OUT)/train.manifest.json $(OUT)/valid.manifest.json &: $(OUT)/all.manifest.json $(OUT)/settings
	$(TOKMILL) split $(OUT)/all -o $(OUT)/ --ratios $(RATIOS) --seed $(SEED)

$(OUT)/rows.manifest.json: $(OUT)/train.manifest.json
	$(TOKMILL) pack $(OUT)/train -o $(OUT)/rows --length $(LENGTH)

# After packing, which orders rows by their longest document.
$(OUT)/packed.manifest.json: $(OUT)/rows.manifest.json
	$(TOKMILL) shuffle $(OUT)/rows -o $(OUT)/packed --seed $(SEED)
