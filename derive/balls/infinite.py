def _no(expr, program):
    from derive.balls.numbers import Unknown

    def run(point):
        raise Unknown("no enclosure")

    return run


series = integral = limit = _no
