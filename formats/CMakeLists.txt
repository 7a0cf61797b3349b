tokmill_library(base USES fmt::fmt simdjson::simdjson)
tokmill_library(dataset_formats IN dataset USES tokmill_base)
tokmill_library(tokenizer_formats IN tokenizer tokenizer/transformers USES tokmill_base)
