from videoproc.cli import app

app(prog_name="videoproc")
