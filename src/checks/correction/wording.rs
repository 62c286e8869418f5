//! The words of each [`Sign`], in the notation of [`phrases`](super::phrases).

use super::Sign;

pub const IN_PROMPTS: &[(Sign, &[&str])] = &[
    (Sign::Blame, BLAME),
    (Sign::Malfunction, MALFUNCTION),
    (Sign::Objection, OBJECTION),
    (Sign::Shortfall, SHORTFALL),
    (Sign::Anger, ANGER),
    (Sign::Doubt, DOUBT),
    (Sign::Still, &["still", "again $", "anymore/either $", "no longer"]),
    (Sign::Symptom, SYMPTOM),
    (Sign::Assent, ASSENT),
];

pub const IN_REPLIES: &[(Sign, &[&str])] =
    &[(Sign::Concession, CONCESSION), (Sign::Apology, APOLOGY), (Sign::Diagnosis, DIAGNOSIS)];

/// These have the words of a fault or of a ban, and say that all is well.
pub const NOTHING_AMISS: &[&str] = &[
    "no/none/nothing/zero * fail/fails/failing/failed/failures/broken/broke/wrong/red/missing/error/errors/crashes/crashing",
    "not/isnt/arent/doesnt/dont/didnt/never/stopped fail/failing/broken/break/red/crash/crashing/hang/hanging/throw/throwing",
    "no longer fail/fails/failing/broken/red/crash/crashes/crashing/hangs/throws/missing",
    "dont/not/longer see/get/getting/seeing the/any/that/an/those error/errors/warning/warnings/failure/failures/crash",
    "error/errors/warning/warnings/bug/crash/issue/problem is/are now? gone",
    "still works/passes/pass/passing/green/fine/good/ok",
    "dont/not * anything/code yet",
    "dont change/edit/modify/do/implement anything",
    "dont worry/bother/care/mind/know/hesitate",
    "never mind",
    "^ dont we",
    "what * missing",
    // What follows is the aim of a request.
    "so that",
    "make sure",
];

const BLAME: &[&str] = &[
    // The work is wrong.
    "^ wrong/incorrect/wtf/wth/ffs/nonsense",
    "^ not quite/there/working/good/true/really/exactly",
    "^ not like/that/this/what/as/in",
    "^ not * , but",
    "thats/its/theyre still/just/all/totally/completely/also? wrong/incorrect/worse/backwards/false/nonsense",
    "that/this/it/these/those * is/was/are/looks/seems still/just/all/totally/completely? wrong/incorrect/worse/backwards",
    "thats/its/is/was/are not quite/fully/really/entirely? right/correct/true/accurate/acceptable",
    "isnt/wasnt/arent quite/fully/really? right/correct/true/accurate",
    "not/isnt/wasnt exactly/quite/really? what/how i/we",
    "thats/its/is not/no it/good $",
    "thats not the/a/my/what/how/where/why",
    "made/makes it/things worse",
    // The person has said it before.
    "i/ive/we already/just/explicitly/specifically/clearly? told/asked you",
    "i already/just/explicitly/specifically/clearly? said/asked/wanted to/not/no/dont/never/use/for/only",
    "i also? meant",
    "^ i mean",
    "what/when i mean/said/say",
    "my point/question is/was",
    "i/nobody/who didnt/never ask/asked/say/said/tell/told/want/approve",
    "i did not ask/say/tell/want/approve",
    "who/nobody asked/told you",
    "as/like i said/asked/mentioned",
    "didnt/havent i/we say/agree/tell/decide/told",
    "how many times do/have/must i",
    "for the last/second/third time $",
    // The agent is at fault.
    "you/youve/u have/just/still/also/completely/accidentally? forgot/forgotten/missed/broke/broken/ignored/skipped",
    "you/youve/u have/just/still/also/completely? misunderstood/misread/messed/screwed/hallucinated/overwrote/lied/invented",
    "you/youve/u have/just/still/also/completely? fucked/ruined/destroyed/wiped/lost/failed/omitted/duplicated/undid",
    "did/do/can you not read/look/see/use/test/check/run/understand",
    "you/u still/also? didnt/havent/never/keep/werent",
    "you/u did/have not",
    "you shouldnt/should not? have",
    "you were/are not? supposed",
    "youre not? supposed",
    "you/youre/youve * the wrong",
    "youre wrong/mistaken/overcomplicating/overthinking/overengineering/ignoring/hallucinating/guessing/missing/confusing/not/still",
    "you are wrong/mistaken/overcomplicating/overthinking/overengineering/ignoring/hallucinating/guessing/missing/confusing/not/still",
    "made/make/making it/that/this/things up $",
    "why did/didnt/would/are/arent/have/havent/do/dont you/u",
    "what * are/have/did you/u doing/done $",
    "are you * stupid/kidding/serious/dumb/blind/listening",
    "i undid/reverted your/that/it/those",
    "your * is/was/are wrong/incorrect/broken",
    "your * broke/breaks",
    // It has to be taken back.
    "^ stop doing/using/adding/making/changing/trying/creating/writing/running/asking/guessing/editing/putting/touching",
    "^ stop $",
    "go/went back to the/your/what/how previous/original/old/last/it/we/you",
    "^ dont/never ever? do that/this",
    "^ do not ever? do that/this",
    "revert/undo/rollback that/this/it/those/these/your/what/everything",
    "revert/undo the last? change/changes/edit/edits",
    "put/change/roll/bring/switch it/that/them/this back",
    "remove/delete * again $",
    "no/nope , dont/never/stop/wait/not",
    "^ use * , not",
];

const MALFUNCTION: &[&str] = &[
    "doesnt/didnt/dont/wont/isnt/not even/seem/really? to? work/working/compile/compiling/build/start/load/help",
    "doesnt/didnt/not fix/fixed/solve/solved/resolve/resolved/change it/anything/that/the/this",
    "failed to fix/solve/resolve",
    "still not/no/nothing/wrong/broken/fail/fails/failing/failed/red/crashes/crashing/happening/happens/hangs/there/missing",
    "still doesnt/isnt/arent/dont/didnt/cant/cannot/wont/get/getting/see/seeing/shows/showing/says/throws/gives/having",
    "still * not/same/crashes/crashing/fails/failing/error/errors/issue/issues/problem",
    "^ no change/difference/luck/effect/dice $",
    "same error/problem/issue/failure/result $",
    "test/tests/build/lint/linter/ci/pipeline/typecheck/check/checks/job/_ is/are/has/have? now/still? failing/failed/fails/fail/broken/broke/red",
    "it/that/this/its/thats is? now/just? fails/failed/crashes/crashed/broke/broken/hangs/throws/errors",
    "now * fails/failing/crashes/broken/breaks/throws/hangs",
    "nothing is/has? happens/happened/happening/changed/shows/showing/works/appears/loads",
    "get/got/getting/throws/throwing/gives/seeing * error/errors/exception/400/401/403/404/500/502/503",
    "stopped working",
    "no longer works/work/working/loads/shows/compiles/builds",
    "was/were working * before/earlier/ago/previously",
    "worked * before/earlier/previously",
];

const SHORTFALL: &[&str] = &[
    "is/are/its/theyre now/still/also? not being/really/even/properly? -ing/-ed/visible/there/shown",
    "isnt/arent being/really/even/properly? -ing/-ed/visible/there/shown",
    "doesnt/didnt/wont show/appear/display/open/update/save/render/run/go/apply/respond/match/look/change/do/move/fit",
    "does/did not show/appear/display/open/update/save/render/run/go/apply/respond/match/look/change/do/move/fit",
    "is/are/its/was/were/went now/still/also/all? missing/gone/broken/blank/empty/wrong/off/overlapping/misaligned/stuck",
    "disappeared/disappears/vanished/crashed/crashes/froze/freezes/exploded",
    "cut off",
    "cant/cannot/dont even? see/click/scroll/login/log/open",
    "can/do not see/click/scroll/login/log/open",
    "not/dont/doesnt/isnt * properly/correctly",
    "something is/went/seems/looks wrong/weird/off/broken",
    "we broke/lost",
];

const ANGER: &[&str] = &[
    "fuck/fucking/fucked/wtf/omfg/ffs/damn/dammit/goddamn/stupid/idiot/ridiculous/frustrating/frustrated/seriously",
    "come on $",
    "what the hell/heck",
];

const OBJECTION: &[&str] = &[
    "shouldnt/isnt/arent/wasnt/didnt/doesnt it/that/this/we/they/there/the/these/those/you",
    "^ shouldnt",
    "should it/that/this/they not",
    "^ why is/are/was/were/did/does/isnt/arent/doesnt/didnt/cant/couldnt",
    "i thought",
    "i would? have? expected",
    "i/we dont like/agree/want/see",
    "i do not like/agree/want/see",
    "i didnt/cant/cannot see",
    "i disagree/doubt/hate",
    "not convinced/happy",
    "too/overly much/many/long/complex/complicated/verbose/big/slow/broad/clever/vague",
    "overkill/overengineered/overcomplicated/ugly/yuck/hacky/messy/unnecessary/useless/pointless/terrible/awful/worse/antipattern/sloppy",
    "makes/make no sense",
    "doesnt * make sense",
    "looks/seems/feels/reads * off/odd/strange/weird/bad/wrong",
    "is/are/isnt/arent/not not? really/actually testing/checking/doing/needed/used/fixing/fixed",
    "are/you you/we? sure",
    "did/have you/we even/actually/really/miss/forget/break",
    "we forgot/missed/broke/lost/didnt",
    "supposed to",
    "on purpose",
    "its/is/are/thats still",
    "^ dont/never",
    "^ do not",
    "you must/should never",
    "^ you/youve tried/said/added/removed/deleted/changed/left/put/used/marked/only",
];

const DOUBT: &[&str] = &[
    "^ but/wait/hmm/hm/hmmm/ugh/erm/huh/argh",
    "it/that/this/they should/shouldnt",
    "should not? be/have",
    "instead",
    "rather than",
    "i dont think",
    "i think * not/isnt/wrong",
    "pretty sure",
    "already",
];

const SYMPTOM: &[&str] = &[
    "wrong/incorrect/missing/broken/duplicated/lost/gone/empty/blank/regression/mismatch",
    "failing/failed/fails/crash/crashes",
    "isnt/doesnt/arent/didnt/wasnt",
    "is/are/does/did/its/thats now? not",
    "now shows/showing/says/returns/prints/get/have/has/no",
    "is/are/its now",
];

const ASSENT: &[&str] =
    &["^ yes/yep/sure/great/perfect/thanks/thank/nice/good/cool/lgtm/awesome/lets", "my bad/mistake/fault"];

const CONCESSION: &[&str] = &[
    "youre absolutely/completely/totally/quite? right/correct",
    "you are/were absolutely/completely/totally/quite? right/correct",
    "good/great/nice/fair catch",
    "^ fair",
];

const APOLOGY: &[&str] = &[
    "my mistake/bad/apologies/error/fault/oversight",
    "sorry/apologies/apologize/apologise/oops",
    "i was wrong/mistaken",
    "i misread/misunderstood/missed/forgot/overlooked/overcomplicated/incorrectly/mistakenly/wrongly/accidentally/broke/conflated",
    "i should/shouldnt not? have",
];

const DIAGNOSIS: &[&str] = &[
    "the real/actual/root? issue/problem/bug/cause/culprit/error/failure is/was",
    "root cause",
    "i see/found the/it * issue/problem/bug/cause",
    "^ found it/the",
    "thats a real? bug/regression",
    "let me investigate/debug/revert",
    "ill/im revert/reverting/undo/restore/restoring/correct/correcting",
    "^ reverted/reverting/restored",
];

/// How the output of a program that failed reads, in any of the common languages and tools.
pub const ERROR_MARKS: [&str; 16] = [
    "Traceback (most",
    "Error:",
    "error:",
    "ERROR",
    "error[",
    "error TS",
    "Exception",
    "panic:",
    "panicked at",
    "FAIL",
    "fatal:",
    "ERR!",
    "exit code",
    "exit status",
    "command not found",
    "Segmentation fault",
];

/// What opens a pasted review or a program's message, which blames nobody in the person's own voice.
pub const PASTE_MARKS: [&str; 4] = [" Severity", "\n## ", "\n### ", "</"];

/// "That is wrong", "I did not ask for that", "you forgot" and "it still fails", as [`Words`](super::phrases::Words)
/// spells them: German, Spanish, French, Portuguese, Russian, Chinese, Japanese and Korean.
pub const BLAME_IN_OTHER_LANGUAGES: [&str; 8] = [
    "das ist falsch|das stimmt nicht|du hast vergessen|funktioniert nicht|immer noch nicht|geht nicht|ich habe doch gesagt|warum hast du|ich meinte",
    "está mal|no es lo que|no te pedí|te dije que|te olvidaste|no funciona|sigue sin|sigue fallando|por qué has|me refería",
    "cest faux|pas ce que jai|je tai dit|tu as oublié|marche pas|fonctionne pas|toujours pas|pourquoi tu as|je voulais dire",
    "está errado|não foi isso|eu não pedi|você esqueceu|não funciona|não funcionou|deu erro|por que você",
    "неправильно|я же сказал|я же просил|я не просил|ты забыл|не работает|ты сломал|зачем ты|я имел в виду",
    "不对|你错了|你搞错|你忘了|我说的是|我的意思是|我没让你|还是不行|还是报错|不是这样|为什么你|你为什么",
    "違います|そうじゃなくて|そうではなく|間違って|直っていません|直ってない|動きません|まだエラー",
    "그게 아니라|틀렸|여전히 안|아직도 안|잘못됐",
];

/// "You are right" and "sorry" in the same languages.
pub const CONCESSION_IN_OTHER_LANGUAGES: [&str; 8] = [
    "du hast recht|sie haben recht|entschuldig",
    "tienes razón|tiene razón|disculpa",
    "tu as raison|vous avez raison|désolé",
    "tem razão|desculp",
    "вы правы|ты прав|извини",
    "你说得对|您说得对|抱歉",
    "おっしゃる通り|申し訳",
    "맞습니다|죄송",
];
