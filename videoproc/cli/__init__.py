"""The `videoproc` command."""

import typer

from videoproc.cli import learning, motion, videos

app = typer.Typer(
    help="Highlight clips and a per-rally stroke table from broadcast badminton.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (videos.analyze, videos.shots, videos.evaluate, learning.train, learning.compare):
    app.command()(command)

recordings = typer.Typer(
    help="Recordings of body-worn sensors and of skeletons.", no_args_is_help=True
)
recordings.command()(motion.classify)
recordings.command()(motion.pace)
app.add_typer(recordings, name="motion")
