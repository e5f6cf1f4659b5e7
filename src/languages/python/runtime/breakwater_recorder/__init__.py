"""Records a Python program for `explain`, as the events of `src/protocol/recording.ts`.

`recorder` decides what is watched, from the request and the runner's events. `tracer` hands each call of the project's
code to `branches` (the cheap pass) or to `calls` (step by step). Both go by `functions`, which reads the source.
"""
