# From the bottom up. scripts/lint holds the includes to this order.
tokmill_library(unicode USES tokmill_base)
tokmill_library(os USES tokmill_base ${CMAKE_DL_LIBS} Threads::Threads)
tokmill_library(io IN io io/remote USES tokmill_os PkgConfig::codecs PkgConfig::xml BZip2::BZip2)
if(TOKMILL_TOOLCHAIN)
  # Its folder has GNU libiconv's header, whose library reads some encodings otherwise than glibc.
  target_compile_options(tokmill_io PRIVATE -D_LIBICONV_H
    -include ${TOKMILL_TOOLCHAIN}/x86_64-conda-linux-gnu/sysroot/usr/include/iconv.h)
endif()
add_subdirectory(arrow)
tokmill_library(sort USES tokmill_io)
tokmill_library(dataset USES tokmill_io tokmill_dataset_formats)
tokmill_library(corpus IN corpus corpus/text corpus/json corpus/table corpus/fields
  USES tokmill_io tokmill_dataset_formats PkgConfig::regex)
if(TARGET tokmill_parquet)
  add_dependencies(tokmill_corpus tokmill_parquet)
endif()

tokmill_library(match IN tokenizer/match
  USES tokmill_unicode tokmill_tokenizer_formats PkgConfig::regex)
tokmill_library(normalize IN tokenizer/normalize USES tokmill_match)
tokmill_library(pretokenize IN tokenizer/pretokenize tokenizer/pretokenize/automata
  USES tokmill_match)
include(tokenizer/pretokenize/kernels/kernels.cmake)
tokmill_add_scanners(tokmill_pretokenize)
tokmill_library(models IN tokenizer/models USES tokmill_match)
tokmill_library(tokenizer USES tokmill_normalize tokmill_pretokenize tokmill_models tokmill_io)
tokmill_library(jinja IN tokenizer/chat/jinja USES tokmill_unicode)
tokmill_library(chat IN tokenizer/chat USES tokmill_jinja tokmill_corpus)

tokmill_library(pipeline USES tokmill_corpus)
tokmill_library(sinks USES tokmill_corpus tokmill_dataset)
tokmill_library(encode USES tokmill_pipeline tokmill_sinks tokmill_tokenizer tokmill_chat)
tokmill_library(learn USES tokmill_encode tokmill_sort)
tokmill_library(transform USES tokmill_encode tokmill_sort)
tokmill_library(curate IN transform/curate USES tokmill_transform)
tokmill_library(fairseq IN compat/fairseq USES tokmill_learn)
tokmill_library(megatron IN compat/megatron USES tokmill_encode)

add_subdirectory(api)
if(TOKMILL_PYTHON)
  add_subdirectory(python)
endif()
