title: "Train a PII detector"
description: >-
  From unlabelled documents, by way of a teacher's labels, to the quantised model that `model=` loads.
  Set a variable here, or for one run as in `spacy project run all . --vars.docs DIR`. Paths count from this folder.

vars:
  # Your data
  docs: ""  # a folder of unlabelled text, CSV or JSON files
  lang: ""  # their language; guessed for each document if empty
  gold: ""  # labelled documents that join the training, and that `judge` scores against
  test: ""  # labelled documents to be the test set
  store: ""  # work/store.sqlite if empty, or a URL such as postgresql://user@host/database
  # The teacher. It is sent raw text, so there is no default. Its key, if it needs one, is read from OPENAI_API_KEY.
  endpoint: ""  # such as http://localhost:8080/v1
  teacher: ""  # the model's name there
  guideline: ""  # guideline.md if there is one, else the built-in one
  sample: 5000  # passages to label
  budget: 10000000  # tokens for one teacher and guideline, over all runs
  concurrency: 8
  max_tokens: 2048  # in one answer
  # `agree`: real text that exported models label, with no teacher
  mixed: ""  # a folder of documents that may hold PII
  clean: ""  # one of documents that hold none, beyond what the rules find
  models: "bundled"  # exports between commas; the first is the one whose false hits are collected
  easy_share: 0.1  # of the passages without a false hit, the share that is kept too
  # Other data
  corpus: "corpus"
  sets: ""  # a folder of outside labelled sets to add, each as NAME/train.jsonl
  weights: "sets"  # a file in configs/ that says how often each set is read
  records: 6000  # generated forms, logs and tables; four times as many lone names join them
  held_out: 0.1  # the share of the dev set, and of the test set
  # Training
  config: "cpu"  # or gpu: a file in configs/
  start: ""  # "bundled", an export or a checkpoint to start from, in place of a pretrained encoder
  encoder: ""  # in place of the config's
  layers: 0  # in place of the config's
  pieces: 0  # in place of the config's; with `start`, its wordpieces are chosen anew from the config's encoder
  neurons: 0  # how many each feed-forward block keeps; all if 0
  gpu_id: -1
  max_steps: 8000
  name: "pii_custom"
  version: "0.1.0"
  # `tune` and `curve`
  trial_steps: 500
  trials: 20
  encoders: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@4,sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@12"
  points: 5

directories: ["work"]

workflows:
  all: [collect, annotate, split, encoder, generate, train, export, evaluate, package]
  prepare: [collect, annotate, split, encoder, generate]
  resume: [restart, export, evaluate, package]

# The steps up to `split` always run, because what they read can lie outside the project. They are quick when nothing
# has changed, and the later steps are then skipped.
commands:
  - name: collect
    help: "Cut the documents into passages, without duplicates and junk"
    script:
      - "python -m spacy_pii distill collect --docs='${vars.docs}' --lang='${vars.lang}' --store='${vars.store}'"

  - name: annotate
    help: "Have the teacher label a sample of the passages"
    script:
      - >-
        python -m spacy_pii distill annotate --endpoint='${vars.endpoint}' --teacher='${vars.teacher}'
        --guideline='${vars.guideline}' --sample ${vars.sample} --budget ${vars.budget}
        --concurrency ${vars.concurrency} --max-tokens ${vars.max_tokens} --store='${vars.store}'

  - name: retry
    help: "Like annotate, but also ask again where the answer failed"
    script:
      - >-
        python -m spacy_pii distill annotate --endpoint='${vars.endpoint}' --teacher='${vars.teacher}'
        --guideline='${vars.guideline}' --sample ${vars.sample} --budget ${vars.budget}
        --concurrency ${vars.concurrency} --max-tokens ${vars.max_tokens} --store='${vars.store}' --retry-failed

  - name: judge
    help: "Score teachers and guidelines (each a list between commas) against your gold"
    script:
      - >-
        python -m spacy_pii distill judge --gold='${vars.gold}' --test='${vars.test}' --endpoint='${vars.endpoint}'
        --teacher='${vars.teacher}' --guideline='${vars.guideline}' --budget ${vars.budget}
        --concurrency ${vars.concurrency} --max-tokens ${vars.max_tokens} --store='${vars.store}'

  - name: agree
    help: "Label real text by the agreement of models and rules, for the next `split` to add to the training"
    script:
      - >-
        python -m spacy_pii distill agree --mixed='${vars.mixed}' --clean='${vars.clean}' --models='${vars.models}'
        --easy-share ${vars.easy_share} --lang='${vars.lang}'

  - name: split
    help: "Divide the labelled passages into training, dev and test sets"
    script:
      - >-
        python -m spacy_pii distill split '${vars.corpus}' --sets='${vars.sets}' --gold='${vars.gold}'
        --test='${vars.test}' --teacher='${vars.teacher}' --guideline='${vars.guideline}'
        --held-out ${vars.held_out} --store='${vars.store}'
      - >-
        python -m spacy_pii distill note-weights --encoder='${vars.encoder}' --start='${vars.start}'
        --config configs/${vars.config}.cfg
    outputs: [work/sets, work/dev.jsonl, work/test.jsonl, work/test.spacy, work/weights.md5]
    no_skip: true

  - name: encoder
    help: "Fetch the pretrained encoder and cut it down, or unpack the weights to start from"
    script:
      - >-
        python -m spacy_pii distill encoder '${vars.encoder}' --layers ${vars.layers} --start='${vars.start}'
        --pieces ${vars.pieces} --neurons ${vars.neurons} --config configs/${vars.config}.cfg
    deps: [work/sets, work/weights.md5, "configs/${vars.config}.cfg"]
    outputs: [work/encoder]

  - name: generate
    help: "Write the training file: each set by its weight, with refilled copies and generated records"
    script:
      - "python -m spacy_pii distill generate configs/${vars.weights}.toml --records ${vars.records}"
    deps: [work/sets, work/encoder, "configs/${vars.weights}.toml"]
    outputs: [work/train.jsonl, work/labels.json]

  - name: train
    help: "Train pii_tagger"
    script:
      - >-
        python -m spacy train configs/${vars.config}.cfg --output work/training --gpu-id ${vars.gpu_id}
        --paths.train work/train.jsonl --paths.dev work/dev.jsonl --paths.encoder work/encoder
        --paths.labels work/labels.json --training.max_steps ${vars.max_steps}
    deps: [work/train.jsonl, work/dev.jsonl, work/encoder, "configs/${vars.config}.cfg"]
    outputs: [work/training/model-last]

  - name: restart
    help: "Train for max_steps more, from the last weights"
    script:
      - "python -m spacy_pii distill restart"
      - >-
        python -m spacy train configs/${vars.config}.cfg --output work/training --gpu-id ${vars.gpu_id}
        --paths.train work/restart/train.jsonl --paths.dev work/dev.jsonl --paths.encoder work/restart
        --paths.labels work/labels.json --training.max_steps ${vars.max_steps}
    deps: [work/training/model-last, work/train.jsonl]

  - name: export
    help: "Export the last weights as quantised ONNX"
    script:
      - "python -m spacy_pii distill export work/training/model-last work/export"
    deps: [work/training/model-last]
    outputs: [work/export]

  - name: evaluate
    help: "Score the export on the test set"
    script:
      - "python -m spacy_pii distill evaluate work/export"
    deps: [work/export, work/test.jsonl]

  - name: package
    help: "Make a spaCy pipeline of the export, and a wheel that installs it"
    script:
      - "python -m spacy_pii distill package work/export --name '${vars.name}' --version '${vars.version}' --lang='${vars.lang}'"
    deps: [work/export]
    outputs: [work/pipeline, work/package]

  - name: tune
    help: "Search for the best encoder, head width, learning rate, alpha and gamma (after `prepare`)"
    script:
      - >-
        python -m spacy_pii distill tune --encoders='${vars.encoders}' --trials ${vars.trials}
        --max-steps ${vars.trial_steps} --gpu-id ${vars.gpu_id} --config configs/${vars.config}.cfg
    deps: [work/train.jsonl, work/dev.jsonl, work/encoder]

  - name: curve
    help: "Plot the dev score against the number of labelled passages (after `prepare`)"
    script:
      - >-
        python -m spacy_pii distill curve configs/${vars.weights}.toml --points ${vars.points} --records ${vars.records}
        --max-steps ${vars.trial_steps} --gpu-id ${vars.gpu_id} --config configs/${vars.config}.cfg
    deps: [work/sets, work/dev.jsonl, work/encoder]
