include(pretokenize/kernels/kernels.cmake)

tokmill_library(io
  SOURCES io/checksum.cpp io/codecs.cpp io/cpus.cpp io/file.cpp io/file_system.cpp io/http.cpp
          io/hub.cpp io/publisher.cpp io/shared_writer.cpp io/stream.cpp io/transcoding.cpp
  USES tokmill_base PkgConfig::codecs BZip2::BZip2 ${CMAKE_DL_LIBS})

tokmill_library(unicode
  SOURCES unicode/composition.cpp unicode/graphemes.cpp unicode/lowercase.cpp
          unicode/sets.cpp unicode/tables.cpp
  USES tokmill_base)

tokmill_library(match
  SOURCES match/matcher.cpp match/regex.cpp match/text.cpp match/translate.cpp match/trie.cpp
  USES tokmill_unicode tokmill_tokenizer_formats PkgConfig::regex)

tokmill_library(normalize
  SOURCES normalize/char_maps.cpp normalize/charsmap.cpp normalize/edits.cpp
          normalize/normalizer.cpp normalize/sentencepiece.cpp normalize/unicode_forms.cpp
  USES tokmill_match)

tokmill_library(pretokenize
  SOURCES pretokenize/pre_tokenizer.cpp pretokenize/rewrites.cpp pretokenize/scanner.cpp
          pretokenize/splits.cpp
  USES tokmill_match)
tokmill_add_scanners(tokmill_pretokenize)

tokmill_library(models
  SOURCES models/bpe.cpp models/byte_bpe.cpp models/character_bpe.cpp models/character_seeds.cpp
          models/lattice.cpp models/long_piece.cpp models/merge_table.cpp models/merging.cpp
          models/model.cpp models/running_unigram.cpp models/short_piece.cpp models/unigram.cpp
          models/words.cpp
  USES tokmill_match)

tokmill_library(tokenizer
  SOURCES tokenizer/added_tokens.cpp tokenizer/ascii_words.cpp tokenizer/decoder.cpp
          tokenizer/draft_resolver.cpp tokenizer/encoder.cpp tokenizer/piece_cache.cpp
          tokenizer/piece_queue.cpp tokenizer/plain_encoder.cpp tokenizer/seam_finder.cpp
          tokenizer/stages.cpp tokenizer/start_filter.cpp tokenizer/tokenizer.cpp
          tokenizer/word_encoder.cpp
  USES tokmill_normalize tokmill_pretokenize tokmill_models)

tokmill_library(corpus
  SOURCES corpus/boundaries.cpp corpus/columns.cpp corpus/csv_feed.cpp corpus/csv_rows.cpp
          corpus/detection.cpp corpus/feeds.cpp corpus/inputs.cpp corpus/json_feed.cpp
          corpus/json_record.cpp corpus/json_string.cpp corpus/parquet_feed.cpp
          corpus/plain_text.cpp corpus/records.cpp corpus/shard_source.cpp corpus/text_feeds.cpp
  USES tokmill_io)

add_subdirectory(parquet)
if(TARGET tokmill_parquet)
  add_dependencies(tokmill_corpus tokmill_parquet)
endif()

tokmill_library(dataset
  SOURCES dataset/document_scanner.cpp dataset/index_writer.cpp dataset/mapped_dataset.cpp
          dataset/reader.cpp dataset/statistics.cpp dataset/stored_dataset.cpp dataset/writer.cpp
  USES tokmill_io tokmill_dataset_formats)

tokmill_library(train
  SOURCES train/bpe_trainer.cpp train/phrases.cpp train/runs.cpp train/word_counter.cpp
          train/word_rules.cpp train/word_table.cpp
  USES tokmill_io tokmill_unicode PkgConfig::regex Threads::Threads)

tokmill_library(pipeline
  SOURCES pipeline/checkpoints.cpp pipeline/corpus_job.cpp pipeline/encode.cpp pipeline/framer.cpp
          pipeline/ledger.cpp pipeline/outputs.cpp pipeline/position.cpp pipeline/sharding.cpp
          pipeline/symbols.cpp pipeline/token_batch.cpp pipeline/tokenize.cpp
          pipeline/tokenizer_source.cpp pipeline/word_counting.cpp
  USES tokmill_corpus tokmill_dataset tokmill_tokenizer tokmill_train Threads::Threads)

tokmill_library(batch
  SOURCES batch/batch_tokenizer.cpp batch/rows.cpp
  USES tokmill_pipeline)

tokmill_library(transform
  SOURCES transform/best_fit.cpp transform/document_reader.cpp transform/merge.cpp
          transform/new_dataset.cpp transform/pack.cpp transform/record_sorter.cpp
          transform/shard_sets.cpp transform/shuffle.cpp transform/split.cpp transform/verify.cpp
  USES tokmill_pipeline)

tokmill_library(learn
  SOURCES learn/phrases.cpp learn/text_output.cpp learn/train.cpp learn/vocab.cpp
  USES tokmill_pipeline)

tokmill_library(compat
  SOURCES compat/fairseq.cpp compat/fairseq_alignments.cpp compat/fairseq_dictionary.cpp
          compat/fairseq_files.cpp compat/megatron.cpp compat/megatron_tokenizer.cpp
  USES tokmill_pipeline)

add_subdirectory(api)
if(TOKMILL_PYTHON)
  add_subdirectory(python)
endif()
