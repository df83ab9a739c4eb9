"""The `videoproc` command."""

import typer

from videoproc.cli import learning, videos

app = typer.Typer(
    help="Highlight clips and a per-rally stroke table from broadcast badminton.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (videos.analyze, videos.shots, videos.evaluate, learning.train, learning.compare):
    app.command()(command)

motion = typer.Typer(help="Recordings of body-worn sensors and of skeletons.", no_args_is_help=True)
for command in (learning.classify, learning.pace):
    motion.command()(command)
app.add_typer(motion, name="motion")
