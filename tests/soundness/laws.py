"""Patterns for random claims: laws, laws with a catch, and well-known mistakes.

Nothing here says which is which, as the oracle decides. A line is `claim ;; condition ;; ...`.
Holes: {a} {b} {c} are scalars in x and y; {p} {q} are positive ones; {g} {h} are terms of a sum
over i; {M} {N} are square matrices; {r} {s} are vectors; {U} {V} are random variables; {k} is a
small whole number; {m} is a rational.
"""

LAWS = {
    "algebra": """
        ({a} + {b})**2 = {a}**2 + 2*{a}*{b} + {b}**2
        ({a} - {b})*({a} + {b}) = {a}**2 - {b}**2
        {a}/{b} + {c} = ({a} + {b}*{c})/{b}
        {a}*{b}/{b} = {a}
        1/(1/{a}) = {a}
        1/{a} - 1/{b} = ({b} - {a})/({a}*{b})
        0*{a} + {b} = {b}
        {a}**0 = 1
        0**{a} = 0
        {a} = {b} ;; x = y
        {a}*x**2 = {a} ;; x in {{-1, 1}}
        {a}*y + {b}*(1 - y) = {p}**0*{a}**y*{b}**(1 - y) ;; y in {{0, 1}}
        {a}*(x + y) = {a} ;; x + y = 1
        x*{a} = {a}*sqrt(1 - y**2) ;; x**2 + y**2 = 1
    """,
    "powers": """
        sqrt({a}**2) = {a}
        sqrt({a}**2) = Abs({a})
        sqrt({a})**2 = {a}
        sqrt({a}*{b}) = sqrt({a})*sqrt({b})
        sqrt({a}/{p}) = sqrt({a})/sqrt({p})
        sqrt({a}**2*{p}) = {a}*sqrt({p})
        ({a}**{m})**{k} = {a}**({m}*{k})
        ({a}**{k})**{m} = {a}**({m}*{k})
        ({a}**{b})**{c} = {a}**({b}*{c})
        ({p}**{b})**{c} = {p}**({b}*{c})
        {a}**{b}*{a}**{c} = {a}**({b} + {c})
        ({a}*{b})**{c} = {a}**{c}*{b}**{c}
        {a}**{b} = exp({b}*log({a}))
        {a}**{b} = Abs({a})**{b}
        (-{a})**n = (-1)**n*{a}**n ;; n in Z
        {a}**(2*n) = ({a}**2)**n ;; n in Z
        1/(sqrt({p}) + sqrt({q})) = (sqrt({p}) - sqrt({q}))/({p} - {q})
    """,
    "exp and log": """
        exp({a} + {b}) = exp({a})*exp({b})
        log({a}*{b}) = log({a}) + log({b})
        log({p}/{q}) = log({p}) - log({q})
        log({a}**2) = 2*log({a})
        log({a}**{k}) = {k}*log(Abs({a}))
        exp(log({a})) = {a}
        log(exp({a})*{p}) = {a} + log({p})
        sigmoid(-{a}) = 1 - sigmoid({a})
        softplus({a}) - softplus(-{a}) = {a}
        logit(sigmoid({a})) = {a}
        sigmoid(logit({a})) = {a}
        tanh({a}) = 2*sigmoid(2*{a}) - 1
        cosh({a})**2 - sinh({a})**2 = 1
        asinh(sinh({a})) = {a}
        acosh(cosh({a})) = {a}
        atanh(tanh({a})) = {a}
        xlogy({a}, {b}) = {a}*log({b})
        xlogy({a}, {a}*{p}) = xlogy({a}, {a}) + {a}*log({p})
    """,
    "special functions": """
        sin({a} + {b}) = sin({a})*cos({b}) + cos({a})*sin({b})
        cos(2*{a}) = 1 - 2*sin({a})**2
        tan({a})*cos({a}) = sin({a})
        sqrt(1 - sin({a})**2) = cos({a})
        asin(sin({a})) = {a}
        cos(acos({a})) = {a}
        atan(tan({a})) = {a}
        cos(atan({a})) = 1/sqrt(1 + {a}**2)
        atan({a}) + atan(1/{a}) = pi/2
        sin({a} + n*pi) = (-1)**n*sin({a}) ;; n in Z
        erf(-{a}) = erfc({a}) - 1
        gamma({a} + 1) = {a}*gamma({a})
        loggamma({a} + 1) = log({a}) + loggamma({a})
        digamma({a} + 1) = digamma({a}) + 1/{a}
        beta({a} + 1, {b}) = beta({a}, {b})*{a}/({a} + {b})
        gamma({a})*gamma(1 - {a}) = pi/sin(pi*{a})
        binomial(n, {k}) = factorial(n)/(factorial({k})*factorial(n - {k})) ;; n in Z
        binomial({a} + 1, n + 1) = binomial({a}, n) + binomial({a}, n + 1) ;; n in Z
    """,
    "branches": """
        Max({a}, {b}) + Min({a}, {b}) = {a} + {b}
        Max({a}, {b}) = ({a} + {b} + Abs({a} - {b}))/2
        {c}*Max({a}, {b}) = Max({c}*{a}, {c}*{b})
        Abs({a}*{b}) = Abs({a})*Abs({b})
        Abs({a}) = {a}
        sign({a}) = {a}/Abs({a})
        sign({a})**2 = 1
        sign({a}*{p}) = sign({a})
        floor({a} + {k}) = floor({a}) + {k}
        floor(-{a}) = -floor({a}) - 1
        Piecewise(({a}, {a} > {b}), ({b}, True)) = Max({a}, {b})
        Piecewise((log({a}), {a} > 0), ({b}, True)) = Piecewise(({b}, {a} <= 0), (log({a}), True))
        Piecewise(({a}, x > {m}), ({b}, x < {m})) = Piecewise(({a}, x >= {m}), ({b}, True))
        KroneckerDelta(x, y)*{a}*(x - y) = 0
    """,
    "inequalities": """
        {a}**2 + {b}**2 >= 2*{a}*{b}
        {a}**2 > 0
        {p} > 0
        {a} <= {b}
        {a} != {b}
        {a} < {m}
        exp({a}) >= 1 + {a}
        log({a}) <= {a} - 1
        sqrt({a}*{b}) <= ({a} + {b})/2
        Abs({a} + {b}) <= Abs({a}) + Abs({b})
        {a} + 1/{a} >= 2
        softplus({a}) > Max({a}, 0)
        sin({a}) <= {a}
        tanh({a}) <= {a}
        floor({a}) > {a} - 1
        {a}*log({a}) >= {a} - 1
        1/{a} > 1/({a} + {p})
        {p}**{a} < {p}**({a} + 1)
        (1 + x)**n >= 1 + n*x ;; n in Z
        {a}*{p} <= {b}*{p} ;; x <= y
        {a}**{m} <= {b}**{m} ;; x <= y
        {p}**{a} >= {q}**{a}
        sigmoid({a})*sigmoid(-{a}) <= 1/4
        log(1 + {a}) >= {a}/(1 + {a})
        cosh({a}) <= exp({a}**2/2)
        cos({a}) >= 1 - {a}**2/2
        atan({a}) < erf({a}) + {m}
        gamma({a}) > {m}
        digamma({a}) < log({a})
        log(x*{p} + (1 - x)*{q}) >= x*log({p}) + (1 - x)*log({q})
        x*log(x/y) >= x - y
        diff({a}, x) >= 0
        diff({p}, x, 2) >= 0
    """,
    "derivatives": """
        diff({a}*{b}, x) = diff({a}, x)*{b} + {a}*diff({b}, x)
        diff({a}/{b}, x) = (diff({a}, x)*{b} - {a}*diff({b}, x))/{b}**2
        diff(log({a}), x) = diff({a}, x)/{a}
        diff(sqrt({a}), x) = diff({a}, x)/(2*sqrt({a}))
        diff({a}**{m}, x) = {m}*{a}**({m} - 1)*diff({a}, x)
        diff({p}**{a}, x) = {p}**{a}*diff({a}*log({p}), x)
        diff(Abs({a}), x) = sign({a})*diff({a}, x)
        diff(Max({a}, 0)**2, x) = 2*Max({a}, 0)*diff({a}, x)
        diff(Max(x, y)**{k}, x, 2) = Piecewise(({k}*({k} - 1)*x**({k} - 2), x > y), (0, True))
        diff(Piecewise(({a}, x > 0), (0, True)), x) = Piecewise((diff({a}, x), x > 0), (0, True))
        diff(floor(x) + {a}, x) = diff({a}, x)
        diff({a} - {a}, x) = 0
        Subs(diff({a}*x, x), x, {b}) = Subs({a} + x*diff({a}, x), x, {b})
        diff(diff({a}, x), y) = diff(diff({a}, y), x)
        diff(x*y*{a}, x) = diff(x**2*{a}, x) ;; x = y
        diff(x**2*{a}, x) = diff(x*{a}, x) ;; x in {{0, 1}}
        diff(f({a})*{b}, x) = f({a})*diff({b}, x) + {b}*diff(f({a}), x) ;; f: R -> R
        diff(log(f(x)), x)*f(x) = diff(f(x), x) ;; f: R -> R
        diff(f(x), x) = 0 ;; f: R -> R ;; f(x) = 0
    """,
    "sums": """
        Sum({g} + {a}*{h}, (i, 1, n)) = Sum({g}, (i, 1, n)) + {a}*Sum({h}, (i, 1, n))
        Sum({g}*{h}, (i, 1, n)) = Sum({g}, (i, 1, n))*Sum({h}, (i, 1, n))
        Sum({a}, (i, {k}, n)) = (n - {k} + 1)*{a}
        Sum({g}, (i, 1, n + 1)) = Sum({g}, (i, 1, n)) + Sum({g}, (i, n + 1, n + 1)) ;; n in Z
        Sum({g}, (i, 0, n)) = Sum({g}, (i, 0, {k})) + Sum({g}, (i, {k} + 1, n))
        Sum(u[i + 1] - u[i], (i, {k}, n)) = u[n + 1] - u[{k}]
        Sum(Sum({g}*v[j], (j, 1, i)), (i, 1, n)) = Sum(Sum({g}*v[j], (i, j, n)), (j, 1, n))
        Sum({g}*Sum({h}, (i, 1, n)), (i, 1, n)) = Sum(Sum({g}*{h}, (i, 1, n)), (i, 1, n))
        Sum({g}*u[j], (i, 1, n)) = Sum(Sum({g}*u[j], (i, 1, n)), (j, 1, n))/n
        Sum(KroneckerDelta(i, j)*u[i], (i, 1, n)) = u[j] ;; j in Z
        diff(Sum(u[i]**2*v[i], (i, 1, n)), u[j]) = 2*u[j]*v[j] ;; j in Z ;; 1 <= j <= n
        diff(Sum(u[i]**2, (i, 1, n)), u[i]) = 2*u[i]
        diff(Sum({g}, (i, 1, n)), x) = Sum(diff({g}, x), (i, 1, n))
        log(Product({g}, (i, 1, n))) = Sum(log({g}), (i, 1, n))
        Product({a}*{g}, (i, 1, n)) = {a}**n*Product({g}, (i, 1, n))
        Product(exp({g}), (i, 1, n)) = exp(Sum({g}, (i, 1, n)))
        sqrt(Product({g}**2, (i, 1, n))) = Product({g}, (i, 1, n))
        Sum({a}**i, (i, 0, n)) = (1 - {a}**(n + 1))/(1 - {a})
        Sum(i**2, (i, 1, n)) = n*(n + 1)*(2*n + 1)/6 ;; n in Z
        Sum(1/(i*(i + 1)), (i, {k}, n)) = 1/{k} - 1/(n + 1)
        Sum({g}**2, (i, {k}, n)) > 0
        Sum({g}, (i, 1, n))**2 <= n*Sum({g}**2, (i, 1, n))
        Sum({g}, (i, 1, n)) >= Sum({h}, (i, 1, n))
        Sum({g}, (i, 1, n)) >= u[j] ;; j in Z ;; 1 <= j <= n
        Product({g}, (i, {k}, n)) > 0
        Sum(1/i**{k}, (i, 1, n)) <= 2 - 1/n
        Product(i + {a}, (i, 1, n)) = gamma(n + {a} + 1)/gamma({a} + 1)
        Product(u[i + 1]/u[i], (i, 1, n)) = u[n + 1]/u[1]
        Sum(binomial(n, i)*{a}**i, (i, 0, n)) = (1 + {a})**n
        Sum(u[n + 1 - i]*i, (i, 1, n)) = Sum(u[i]*(n + 1 - i), (i, 1, n))
        log(Sum(u[i]*v[i], (i, 1, n))) >= Sum(u[i]*log(v[i]), (i, 1, n)) ;; Sum(u[i], (i, 1, n)) = 1
        Sum(u[i]*{a}, (i, 1, n)) = {a} ;; Sum(u[i], (i, 1, n)) = 1
    """,
    "integrals and limits": """
        Integral(t**{k}*{a}, (t, y, x)) = {a}*(x**({k} + 1) - y**({k} + 1))/({k} + 1)
        Integral(1/t, (t, y, x)) = log(Abs(x)) - log(Abs(y))
        Integral(1/t**2, (t, {m}, x)) = 1/{m} - 1/x
        Integral(t**{a}, (t, 0, 1)) = 1/({a} + 1)
        Integral(t**{a}, (t, 1, oo)) = -1/({a} + 1)
        Integral(exp(-{a}*t), (t, 0, oo)) = 1/{a}
        Integral(exp({a}*t), (t, 0, y)) = (exp({a}*y) - 1)/{a}
        Integral(t**{k}*exp(-{p}*t), (t, 0, oo)) = factorial({k})/{p}**({k} + 1)
        Integral(exp(-(t - {m})**2/{a}**2), (t, -oo, oo)) = {a}*sqrt(pi)
        Integral(1/({a}**2 + t**2), (t, 0, oo)) = pi/(2*{a})
        Integral(t/(1 + t**2)**{k}, (t, -oo, oo)) = 0
        Integral(Abs(t), (t, 0, {a})) = {a}**2/2
        Integral(t**(x - 1)*(1 - t)**(y - 1), (t, 0, 1)) = beta(x, y)
        Integral(t**{a}*exp(-y*t), (t, 0, oo)) = gamma({a} + 1)/y**({a} + 1)
        Integral(exp(-{a}*t**2 + y*t), (t, -oo, oo)) = sqrt(pi/{a})*exp(y**2/(4*{a}))
        Integral(exp(-Abs(t - y)*{a}), (t, -oo, oo)) = 2/{a}
        Integral(log(t), (t, y, x)) = xlogy(x, x) - xlogy(y, y) - x + y
        Integral(1/cos(t)**2, (t, 0, x)) = tan(x)
        Integral(1/(t - x), (t, 0, 1)) = log(Abs((1 - x)/x))
        Sum(1/((i + x)*(i + x + 1)), (i, 1, oo)) = 1/(x + 1)
        Limit(({a}**t - 1)/t, t, 0) = log({a})
        Limit(t**{a}*exp(-y*t), t, oo) = 0
        Limit(softplus(t*{a})/t, t, oo) = Max({a}, 0)
        Integral(x*y, (x, 0, x)) = x**2*y/2
        diff(Integral(sin(t)*y, (t, 0, {a})), x) = sin({a})*y*diff({a}, x)
        Sum({a}**i, (i, {k}, oo)) = {a}**{k}/(1 - {a})
        Sum(i*{a}**i, (i, 1, oo)) = {a}/(1 - {a})**2
        Sum({a}**i/factorial(i), (i, 0, oo)) = exp({a})
        Limit(sin({a}*t)/t, t, 0) = {a}
        Limit((1 + {a}/t)**t, t, oo) = exp({a})
        Limit(exp(-{a}*t), t, oo) = 0
        Limit(({a}*t + 1)/({b}*t + 2), t, oo) = {a}/{b}
        Limit(sigmoid({a}*t), t, oo) = (1 + sign({a}))/2
        Limit(Abs({a}*t)/t, t, 0) = Abs({a})
        Limit({p}**t/(1 + {p}**t), t, oo) = 1
        Limit({a}, x, y) = Limit({a} + x - y, x, y)
    """,
    "arrays": """
        {M} @ {N} = {N} @ {M}
        ({M} @ {N}).T = {N}.T @ {M}.T
        ({M} + {N}) @ ({M} + {N}) = {M} @ {M} + 2*{M} @ {N} + {N} @ {N}
        inv({M} @ {N}) = inv({N}) @ inv({M})
        inv({M}) @ {M} @ {r} = {r}
        inv({M}).T = inv({M})
        trace({M} @ {N} @ A) = trace(A @ {M} @ {N})
        trace({M} @ {N} @ A) = trace({N} @ {M} @ A)
        total({M}*{N}) = trace({M}.T @ {N})
        det({M} @ {N}) = det({N})*det({M})
        det(x*{M}) = x**d*det({M})
        log(det({M} @ {N})) = log(det({M})) + log(det({N}))
        {r} @ {M} @ {s} = {s} @ {M}.T @ {r}
        {r} @ {M} @ {r} >= 0
        {r} @ S @ {r} > 0
        {r} @ inv({M}) @ {r} >= 0
        det({M}) > 0
        trace({M} @ {N}) >= 0
        det(eye(d) + {M} @ {N}) = det(eye(d) + {N} @ {M})
        inv({M} + {N}) = inv({M}) - inv({M}) @ {N} @ inv({M} + {N})
        ({M}*{N}) @ {r} = {M} @ ({N} @ {r})
        diag({r}) @ {s} = {r}*{s}
        {M}*{r} = {M} @ diag({r})
        norm(x*{r}) = x*norm({r})
        norm({r} + {s})**2 = {r} @ {r} + 2*({r} @ {s}) + norm({s})**2
        ({r} @ {s})**2 <= ({r} @ {r})*({s} @ {s})
        softmax({r} + x) = exp({r} - logsumexp({r}))
        grad(w @ {M} @ w, w) = 2*{M} @ w
        grad({r} @ z, w) = grad(z @ {r}, w)
        grad(norm(w), w) = w/norm(w)
        grad(trace({M} @ A), A) = {M}.T
        grad(log(det(S)) + trace(S @ B), S) = inv(S) + B
        hessian(w @ {M} @ w, w) = {M} + {M}.T
        diff(det({M}), x) = det({M})*trace(inv({M}) @ diff({M}, x))
    """,
    "moments": """
        E[{a}*{U} + {V}] = {a}*E[{U}] + E[{V}]
        E[{U}*{V}] = E[{U}]*E[{V}]
        E[X*Y*W] = E[X]*E[Y*W]
        Var[{U}] = E[{U}**2] - E[{U}]**2
        Var[{U} + {V}] = Var[{U}] + Var[{V}]
        Var[{a}*{U} + {b}] = {a}**2*Var[{U}]
        Cov[{U} + Y, {V}] = Cov[{U}, {V}] + Cov[{V}, Y]
        E[({U} - {a})**2] = Var[{U}] + (E[{U}] - {a})**2
        E[{U}/{V}] = E[{U}]/E[{V}]
        E[exp({U})] >= exp(E[{U}])
        Var[{U}] > 0
        Cov[{U}, {V}]**2 <= Var[{U}]*Var[{V}]
        E[{U}*{V}] >= 0
        E[{U}**3] >= E[{U}]**3
        E[X**2] = E[X] ;; X in {{0, 1}}
    """,
    "optima": """
        argmin({a}, x) = argmax(-{a}*{m}, x)
        argmin({p}, x) = argmin(log({p}) + y, x)
        argmin({a}, x) = argmin({a}**2, x)
        argmin({a}, x) = argmin(y*{a}, x)
        argmax({a}, x) = argmin(1/{a}, x)
        argmin((x - y)**2 + {p}, x) = argmax(exp(-(x - y)**2)/{p}, x)
        argmin((x - {m})**2*{p}, x) = argmin(Abs(x - {m}), x)
        argmin(x**2 + y*x, x) = argmin({m}*(x + y/2)**2, x)
        argmax({a}, x) = argmin(exp(-{a}), x)
    """,
}
